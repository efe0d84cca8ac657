#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace netc {

// Each suggestion searches every name, so only the first so many problems of a net get one.
inline constexpr std::size_t kMaxSuggestions = 20;

// The candidate that the fewest edits lead to, whatever the letters' case. Empty if there are none.
std::string_view nearest(std::string_view name, const std::vector<std::string_view>& candidates);

// Whether the two differ by no more than a slip of the hand.
bool is_misspelling(std::string_view written, std::string_view meant);

// "'a', 'b', 'c' and 7 more".
std::string list_names(const std::vector<std::string_view>& names);

}  // namespace netc
