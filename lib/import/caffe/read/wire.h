#pragma once

#include "importer/wire.h"

namespace netc::caffe {

// Parsing a caffemodel whole would copy its weights, and would fail where a fork has given a field's number to
// something else.
inline constexpr WireReader kWire{"a caffemodel"};

}  // namespace netc::caffe
