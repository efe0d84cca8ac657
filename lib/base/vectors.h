#pragma once

#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace netc {

// What `function` gives for each element, in order.
template <class Range, class Function>
auto map_each(Range&& range, const Function& function) {
  std::vector<std::remove_cvref_t<std::invoke_result_t<Function, decltype(*std::begin(range))>>> results;
  results.reserve(std::size(range));
  for (auto&& element : range) results.push_back(std::invoke(function, element));
  return results;
}

}  // namespace netc
