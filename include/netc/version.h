#pragma once

#include <string_view>

#include "netc/standard.h"

namespace netc {

// Such as "0.1.0".
NETC_API std::string_view version();

}  // namespace netc
