#include "api/c/errors.h"

#include <cstdlib>
#include <cstring>

#include "base/option_names.h"

namespace netc::c {
namespace {

static_assert(NETC_ERROR_FILE == int(ErrorKind::kFile) && NETC_ERROR_MODEL == int(ErrorKind::kModel) &&
              NETC_ERROR_INPUT == int(ErrorKind::kInput) && NETC_ERROR_DEVICE == int(ErrorKind::kDevice) &&
              NETC_ERROR_USAGE == int(ErrorKind::kUsage));

NetcError out_of_memory{NETC_ERROR_DEVICE, "out of memory"};

std::string as_argument(const OptionUse& use) {
  const std::string_view argument = option_names(use.option).c;
  if (argument.empty()) return as_foreign_flag(use);
  return use.value.empty() ? std::string(argument) : fmt::format(R"({} "{}")", argument, use.value);
}

// One block, with the message after the struct.
NetcError* make_error(ErrorKind kind, const char* message) {
  const std::size_t bytes = std::strlen(message) + 1;
  auto* error = static_cast<NetcError*>(std::malloc(sizeof(NetcError) + bytes));
  if (error == nullptr) return &out_of_memory;
  *error = {static_cast<NetcErrorKind>(kind), static_cast<const char*>(std::memcpy(error + 1, message, bytes))};
  return error;
}

}  // namespace

NetcError* current_error() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {  // Spelling it takes memory too.
      return make_error(error.kind(), error.diagnostic().describe(as_argument).c_str());
    }
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  } catch (const std::exception& error) {  // From the file system or the threads.
    return make_error(ErrorKind::kDevice, error.what());
  }
}

}  // namespace netc::c

void netc_error_free(NetcError* error) {
  if (error != &netc::c::out_of_memory) std::free(error);
}
