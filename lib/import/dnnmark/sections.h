#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace netc::dnnmark {

using Settings = nlohmann::ordered_json;

inline constexpr std::string_view kGeneralSection = "DNNMark";

// What one [Section] of a file says.
struct Section {
  // Throws if there is none of that name.
  Section(std::string_view section_name, int first_line);

  // A later value replaces an earlier one. Throws if the section has no such key, or the key no such value.
  void set(std::string_view key, std::string_view value);

  std::string type;
  int line = 0;
  std::string name;
  std::string previous_layer;
  Settings settings;  // Of the other keys. One that has no default is there only if it was set.
};

}  // namespace netc::dnnmark
