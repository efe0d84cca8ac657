#pragma once

#include <map>
#include <string>

#include "base/shape.h"
#include "image/picture.h"

// Each reads one value of an option and throws if it is malformed or names something twice.
namespace netc::app {

// LAYER=RANK
void take_rank(const std::string& value, std::map<std::string, Index>& ranks);

// LAYER=0.9, or LAYER=90%
void take_share(const std::string& value, std::map<std::string, double>& shares);

// In decimal, whatever zeros come first.
Index parse_whole_number(std::string_view option, std::string_view value, Index least, Index most);

// From 0 to 1.
float parse_threshold(std::string_view value);

// WIDTHxHEIGHT
Size parse_frame_size(const std::string& value);

}  // namespace netc::app
