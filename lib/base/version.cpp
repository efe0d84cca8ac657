#include "netc/version.h"

namespace netc {

std::string_view version() { return NETC_VERSION; }

}  // namespace netc
