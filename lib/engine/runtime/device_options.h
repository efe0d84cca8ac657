#pragma once

#include "base/shape.h"
#include "netc/options.h"

namespace netc {

// A back end takes the options of the session that it works for.
using DeviceOptions = SessionOptions;

}  // namespace netc
