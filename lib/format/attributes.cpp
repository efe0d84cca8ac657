#include "format/attributes.h"

#include <algorithm>

#include "base/error.h"
#include "netc.pb.h"

namespace netc::stored {
namespace {

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

template <class T>
void store(const T& member, Attribute& attribute);

template <class Struct>
void store_record(const Struct& fields, Record& record) {
  for_each_field(fields, [&](std::string_view name, const auto& member) {
    Attribute& attribute = *record.add_attributes();
    attribute.set_name(std::string(name));
    store(member, attribute);
  });
}

template <class T>
void store(const T& member, Attribute& attribute) {
  if constexpr (List<T>) {
    for (const auto& item : member) store(item, attribute);
  } else if constexpr (HasFields<T>) {
    store_record(member, *attribute.add_records());
  } else if constexpr (std::is_enum_v<T>) {
    attribute.add_words(std::string(names(member)[static_cast<std::size_t>(member)]));
  } else if constexpr (std::is_floating_point_v<T>) {
    attribute.add_floats(member);
  } else {
    attribute.add_integers(member);
  }
}

[[noreturn]] void fail_as_unknown(std::string_view what, std::string_view name) {
  fail(ErrorKind::kModel, "the {} '{}' is unknown to this release; upgrade, or convert the model again", what,
       name.substr(0, 64));
}

// The list of the attribute that holds values of this type.
template <class T>
const auto& items_of(const Attribute& attribute) {
  if constexpr (HasFields<T>) {
    return attribute.records();
  } else if constexpr (std::is_enum_v<T>) {
    return attribute.words();
  } else if constexpr (std::is_floating_point_v<T>) {
    return attribute.floats();
  } else {
    return attribute.integers();
  }
}

template <class T>
void load(const Attribute& attribute, T& member);

template <class T, class Item>
T load_item(const Item& item) {
  if constexpr (HasFields<T>) {
    T fields;
    for (const Attribute& attribute : item.attributes()) {
      bool known = false;
      for_each_field(fields, [&](std::string_view name, auto& member) {
        if (name != attribute.name()) return;
        load(attribute, member);
        known = true;
      });
      if (!known) fail_as_unknown("attribute", attribute.name());
    }
    return fields;
  } else if constexpr (std::is_enum_v<T>) {
    constexpr auto kSpellings = names(T{});
    const auto found = std::ranges::find(kSpellings, item);
    if (found == kSpellings.end()) fail_as_unknown("setting", item);
    return static_cast<T>(found - kSpellings.begin());
  } else {
    return static_cast<T>(item);
  }
}

template <class T>
void load(const Attribute& attribute, T& member) {
  if constexpr (List<T>) {
    using Item = typename T::value_type;
    member.clear();
    for (const auto& item : items_of<Item>(attribute)) member.push_back(load_item<Item>(item));
  } else {
    const auto& items = items_of<T>(attribute);
    if (items.size() != 1) fail(ErrorKind::kModel, "the attribute '{}' does not hold one value", attribute.name());
    member = load_item<T>(items[0]);
  }
}

template <std::size_t kIndex = 0>
Operator load_alternative(const Node& node) {
  if constexpr (kIndex == std::variant_size_v<Operator>) {
    fail_as_unknown("operator", node.op());
  } else {
    using Op = std::variant_alternative_t<kIndex, Operator>;
    return node.op() == Op::kName ? load_item<Op>(node.attributes()) : load_alternative<kIndex + 1>(node);
  }
}

}  // namespace

void store_operator(const Operator& op, Node& node) {
  node.set_op(std::string(operator_name(op)));
  std::visit([&](const auto& each) { store_record(each, *node.mutable_attributes()); }, op);
}

Operator load_operator(const Node& node) { return load_alternative(node); }

}  // namespace netc::stored
