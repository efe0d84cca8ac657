#pragma once

#include "base/error.h"
#include "netc/netc_c.h"

namespace netc::c {

// For the exception that is being handled.
NetcError* current_error() noexcept;

// No exception may reach C.
template <class Work>
NetcError* guarded(const Work& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

// The argument of this name, unless it is null.
template <class Pointer>
Pointer given(Pointer pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorKind::kUsage, "the argument '{}' is NULL", name);
  return pointer;
}

}  // namespace netc::c
