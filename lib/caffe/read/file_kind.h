#pragma once

#include <string_view>

#include "caffe/import.h"

namespace netc::caffe {

// Throws, saying what the bytes seem to be instead, unless they are of the kind wanted and within its size limit.
void require_kind(std::string_view bytes, FileKind wanted);

}  // namespace netc::caffe
