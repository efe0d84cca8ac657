#include "format/attributes.h"

#include <algorithm>

#include "base/error.h"
#include "netc.pb.h"

namespace netc::stored {
namespace {

template <class T>
concept List = std::is_same_v<T, std::vector<typename T::value_type>>;

// The names that kOnnxVersion added. Its attributes are stored only where they differ from their defaults.
constexpr auto kLaterOperators = std::to_array<std::string_view>(
    {"BatchMatMul", "Expand", "SelectBoxes", "Sizes", "Slice", "Standardize", "SuppressBoxes"});
constexpr auto kLaterAttributes =
    std::to_array<std::string_view>({"coordinates", "counts_pads", "end_pads", "exact_indices", "factors", "formulas",
                                     "lower_first", "pad_rule", "rounding"});
constexpr auto kLaterWords =
    std::to_array<std::string_view>({"cos", "erf", "floor", "gelu", "greater", "gru", "gru_reset_first", "hard_swish",
                                     "largest", "mask", "min", "mish", "power", "remainder", "round", "sin"});

bool is_among(std::span<const std::string_view> all, std::string_view name) {
  return std::ranges::count(all, name) > 0;
}

bool has_later_names(const Record& record) {
  return std::ranges::any_of(record.attributes(), [](const Attribute& attribute) {
    return is_among(kLaterAttributes, attribute.name()) || std::ranges::any_of(attribute.records(), has_later_names) ||
           std::ranges::any_of(attribute.words(), [](const std::string& word) { return is_among(kLaterWords, word); });
  });
}

template <class T>
void store(const T& member, Attribute& attribute);

template <class Struct>
void store_record(const Struct& fields, Record& record) {
  const auto store_field = [&]<class Owner, class T>(const Field<Owner, T>& field) {
    const T& member = fields.*field.member;
    if constexpr (List<T>) {
      if (member.empty() && is_among(kLaterAttributes, field.name)) return;
    } else if constexpr (!HasFields<T>) {
      if (is_among(kLaterAttributes, field.name) && member == Owner().*field.member) return;
    }
    Attribute& attribute = *record.add_attributes();
    attribute.set_name(std::string(field.name));
    store(member, attribute);
  };
  std::apply([&](const auto&... each) { (store_field(each), ...); }, Struct::fields());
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

bool needs_onnx_version(const Node& node) {
  return is_among(kLaterOperators, node.op()) || has_later_names(node.attributes());
}

Operator load_operator(const Node& node) { return load_alternative(node); }

}  // namespace netc::stored
