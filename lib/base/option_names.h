#pragma once

#include <string_view>

#include "netc/diagnostic.h"

namespace netc {

// An option in each interface. A name is empty where the interface lacks the option.
struct OptionNames {
  Option option;
  std::string_view flag;
  std::string_view cpp;
  std::string_view python;
  std::string_view c;
};

const OptionNames& option_names(Option option);

// For an interface that lacks the option.
std::string as_foreign_flag(const OptionUse& use);

}  // namespace netc
