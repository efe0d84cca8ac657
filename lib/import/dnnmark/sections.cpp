#include "dnnmark/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>

#include "base/shape.h"
#include "importer/messages.h"

namespace netc::dnnmark {
namespace {

using Words = std::vector<std::string_view>;

constexpr double kLargest = std::numeric_limits<float>::max();

// A key takes one of some words or, if it has none, a number within its range.
struct Key {
  std::string_view name;
  std::string_view otherwise;  // The default, as a file would spell it.
  Words words;
  double least = 0;
  double most = static_cast<double>(kMaxElements);
  bool is_whole = true;
  bool has_axes = false;  // It stands for the two keys that end in _h and _w, which may also be set alone.
};

using Keys = std::vector<Key>;

Key real_key(std::string_view name, std::string_view otherwise, double least, double most = kLargest) {
  return {.name = name, .otherwise = otherwise, .least = least, .most = most, .is_whole = false};
}

// A size of 0 is one that is not given.
Keys with_sizes(Keys keys) {
  keys.insert(keys.begin(), {{"n"}, {"c"}, {"h"}, {"w"}});
  return keys;
}

Keys with_window(std::string_view kernel, std::string_view pad, std::string_view stride, Keys keys) {
  keys.insert(keys.begin(), {{.name = "kernel_size", .otherwise = kernel, .least = 1, .has_axes = true},
                             {.name = "pad", .otherwise = pad, .has_axes = true},
                             {.name = "stride", .otherwise = stride, .least = 1, .has_axes = true}});
  return with_sizes(std::move(keys));
}

const std::map<std::string_view, Keys>& keys_by_section() {
  static const Words flag{"true", "false"};
  static const Words preference{"no_workspace", "fastest", "specify_workspace_limit"};
  static const std::map<std::string_view, Keys> sections{
      {kGeneralSection, {{"run_mode", "none", {"none", "standalone", "composed"}}}},
      {"Activation",
       with_sizes({{"activation_mode", "relu", {"relu", "sigmoid", "tanh", "clipped_relu", "soft_relu"}}})},
      {"BatchNorm", with_sizes({{"batchnorm_mode", "per_activation", {"per_activation", "spatial"}},
                                {"save_intermediates", "true", flag},
                                real_key("exp_avg_factor", "1", 0),
                                real_key("epsilon", "1e-5", 0)})},
      {"Bypass", with_sizes({})},
      {"Convolution",
       with_window("5", "2", "1",
                   {{"num_output", "32", {}, 1},
                    {"conv_mode", "cross_correlation", {"convolution", "cross_correlation", "transpose"}},
                    {"propagation", "true", flag},
                    {"algo", "", {"fft", "winograd", "cudnn", "auto", "0", "1", "2", "3", "4", "5", "6"}},
                    {"algod", "", {"fft", "winograd", "0", "1", "winograd_nonfused", "fft_tiling"}},
                    {"conv_fwd_pref", "fastest", preference},
                    {"conv_bwd_filter_pref", "fastest", preference},
                    {"conv_bwd_data_pref", "fastest", preference}})},
      {"Dropout", with_sizes({real_key("dropout_probability", "0.5", 0, 1), {"random_seed", "0", {}, 0, 0x1p53}})},
      {"FullyConnected", with_sizes({{"num_output", "4096", {}, 1}})},
      {"LRN", with_sizes({{"lrn_mode", "cross_channel_dim1", {"cross_channel_dim1", "within_channel"}},
                          {"local_size", "5", {}, 1},
                          real_key("alpha", "0.0001", 0),
                          real_key("beta", "0.75", 0),
                          real_key("k", "2", 0)})},
      {"Pooling", with_window("3", "0", "2",
                              {{"pool_mode", "max", {"max", "avg_include_padding", "avg_exclude_padding", "avg"}}})},
      {"Softmax", with_sizes({{"softmax_algo", "accurate", {"fast", "accurate", "log"}},
                              {"softmax_mode", "channel", {"instance", "channel"}}})},
  };
  return sections;
}

std::vector<std::string> spellings(const Key& key) {
  const std::string name(key.name);
  return key.has_axes ? std::vector{name, name + "_h", name + "_w"} : std::vector{name};
}

Settings parse_value(const Key& key, std::string_view written, std::string_view text) {
  if (!key.words.empty()) {
    if (std::ranges::count(key.words, text) == 0) {
      fail(ErrorKind::kModel, "'{}' cannot be '{}' (the nearest known is '{}'); make it one of {}", written, text,
           nearest(text, key.words), fmt::join(key.words, ", "));
    }
    return key.words.front() == "true" ? Settings(text == "true") : Settings(text);
  }
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  const bool fits = error == std::errc() && end == digits.data() + digits.size() && number >= key.least &&
                    number <= key.most && (!key.is_whole || number == std::floor(number));
  require(fits, "'{}' cannot be '{}'; make it a {}number from {} to {:.10g}", written, text,
          key.is_whole ? "whole " : "", key.least, key.most);
  return key.is_whole ? Settings(static_cast<Index>(number)) : Settings(number);
}

[[noreturn]] void refuse_key(std::string_view section, std::string_view written) {
  std::vector<std::string> known;
  for (const Key& key : keys_by_section().at(section)) std::ranges::copy(spellings(key), std::back_inserter(known));
  if (section != kGeneralSection) known.insert(known.end(), {"name", "previous_layer"});
  // Keys such as 'n' and 'k' are the start of many others, which would make them the nearest of all.
  Words candidates;
  for (const std::string& name : known) {
    if (name.size() > 1 || written.size() <= 2) candidates.emplace_back(name);
  }
  // A key for one axis, such as Caffe's kernel_h, is meant as another for that axis.
  for (const std::string_view axis : {"_h", "_w"}) {
    const auto is_other = [&](std::string_view name) { return !name.ends_with(axis); };
    if (!is_other(written) && !std::ranges::all_of(candidates, is_other)) std::erase_if(candidates, is_other);
  }
  fail(ErrorKind::kModel, "[{}] has no key '{}' (the nearest known is '{}'); correct it, or remove the line", section,
       written, nearest(written, candidates));
}

}  // namespace

Section::Section(std::string_view section_name, int first_line)
    : type(section_name), line(first_line), settings(Settings::object()) {
  const auto known = keys_by_section().find(type);
  if (known == keys_by_section().end()) {
    Words names;
    for (const auto& [each, keys] : keys_by_section()) names.push_back(each);
    fail(ErrorKind::kModel, "there is no section [{}] (the nearest known is [{}]); make it one of {}", type,
         nearest(type, names), fmt::join(names, ", "));
  }
  for (const Key& key : known->second) {
    if (!key.otherwise.empty()) set(key.name, key.otherwise);
  }
}

void Section::set(std::string_view key, std::string_view value) {
  if (type != kGeneralSection && (key == "name" || key == "previous_layer")) {
    (key == "name" ? name : previous_layer) = value;
    return;
  }
  for (const Key& known : keys_by_section().at(type)) {
    const std::vector<std::string> names = spellings(known);
    if (std::ranges::count(names, key) == 0) continue;
    if (known.has_axes && key == known.name) {
      settings[names[1]] = parse_value(known, key, value);
      settings[names[2]] = parse_value(known, key, value);
    } else {
      settings[std::string(key)] = parse_value(known, key, value);
    }
    return;
  }
  refuse_key(type, key);
}

}  // namespace netc::dnnmark
