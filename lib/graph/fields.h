#pragma once

#include <string_view>
#include <tuple>
#include <type_traits>

namespace netc {

// An attribute struct lists its members once, in `static constexpr auto fields()`, and every format walks that list.
// A member is a bool, an Index, a float, an enum, another attribute struct, or a vector of one of these.
// An enum has a function `names(Enum)` that returns its spellings in order.
// Stored files hold these names, so a released one never changes.
template <class Struct, class Member>
struct Field {
  std::string_view name;
  Member Struct::*member;
};

template <class Struct, class Member>
constexpr Field<Struct, Member> field(std::string_view name, Member Struct::*member) {
  return {name, member};
}

template <class T>
concept HasFields = requires {
  std::remove_const_t<T>::fields();
};

// Calls visit(name, member) for each member.
template <HasFields Struct, class Visit>
void for_each_field(Struct& attributes, Visit&& visit) {
  std::apply([&](const auto&... each) { (visit(each.name, attributes.*each.member), ...); }, Struct::fields());
}

}  // namespace netc
