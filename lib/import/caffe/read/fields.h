#pragma once

#include <string_view>

#include "caffe/read/net.h"

namespace netc::caffe {

// Gives each layer its fields, without any schema. The net has been parsed from the text, and still has all its layers.
void add_fields(std::string_view text, Net& net);

}  // namespace netc::caffe
