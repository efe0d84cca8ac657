#pragma once

#include <fmt/core.h>

#include <utility>

#include "netc/error.h"

namespace netc {

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> cause, Args&&... args) {
  throw Error(kind, fmt::format(cause, std::forward<Args>(args)...));
}

// For what a model must satisfy. A cause may end in "; " and what to do about it, which `netc check` reports apart.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> cause, Args&&... args) {
  if (!holds) fail(ErrorKind::kModel, cause, std::forward<Args>(args)...);
}

// Runs `work`, and places any Error that it throws within `context`.
template <class Work>
decltype(auto) within(const Location& context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.within(context);
  }
}

}  // namespace netc
