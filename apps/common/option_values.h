#pragma once

#include <string>

#include "api/model_options.h"
#include "image/picture.h"

// Each reads one value of an option into `options`, and throws if it is malformed or names something twice.
namespace netc::app {

// NAME=1,3,224,224, or with the "x" that shapes are printed with.
void take_input_shape(const std::string& value, ModelOptions& options);

// THEIRS=OURS
void take_layer_alias(const std::string& value, ModelOptions& options);

// LAYER=FILE.npy[,FILE.npy]
void take_set_weights(const std::string& value, ModelOptions& options);

// LAYER=RANK
void take_rank(const std::string& value, std::map<std::string, Index>& ranks);

// LAYER=0.9, or LAYER=90%
void take_share(const std::string& value, std::map<std::string, double>& shares);

// One number or three, or else a file.
void take_mean(const std::string& value, PictureOptions& options);

// One number or three, each of which may be a fraction such as 1/255.
void take_scale(const std::string& value, PictureOptions& options);

// In decimal, whatever zeros come first.
Index parse_whole_number(std::string_view option, std::string_view value, Index least, Index most);

// From 0 to 1.
float parse_threshold(std::string_view value);

// WIDTHxHEIGHT
Size parse_frame_size(const std::string& value);

}  // namespace netc::app
