#pragma once

#include "caffe/read/net.h"

namespace netc::caffe {

// The net's own outputs, of `blobs` and in their order: those that are left unread.
std::vector<std::string_view> default_outputs(const Net& net, const std::vector<std::string_view>& blobs);

}  // namespace netc::caffe
