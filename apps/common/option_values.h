#pragma once

#include <string>

#include "netc/model_options.h"

// Each reads one value of a repeatable option into `options`, and throws if it is malformed or names something twice.
namespace netc::app {

// NAME=1,3,224,224, or with the "x" that shapes are printed with.
void take_input_shape(const std::string& value, ModelOptions& options);

// THEIRS=OURS
void take_layer_alias(const std::string& value, ModelOptions& options);

// LAYER=FILE.npy[,FILE.npy]
void take_set_weights(const std::string& value, ModelOptions& options);

}  // namespace netc::app
