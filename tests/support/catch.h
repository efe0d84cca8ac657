#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <string>

#include "base/error.h"

namespace netc::test {

// The message of the Error that `work` throws, as the programs print it. Fails the test if it throws none.
template <class Work>
std::string error_of(Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    return with_flags(error);
  }
  FAIL("no error was thrown");
  return {};
}

#if CATCH_VERSION_MAJOR >= 3
inline auto mentions(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }
#else
inline auto mentions(const std::string& text) { return Catch::Matchers::Contains(text); }
#endif

}  // namespace netc::test
