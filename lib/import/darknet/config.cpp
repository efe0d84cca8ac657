#include "darknet/config.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>

#include "darknet/darknet.h"
#include "data/text_lines.h"
#include "importer/file_start.h"

namespace netc::darknet {
namespace {

// Of any layer. They bear on training, on tracking or on how a GPU schedules, and never on a layer's result.
constexpr std::string_view kIdleKeys =
    " absolute angle assisted_excitation beta_nms bias_match burnin_update class_scale clip cls_normalizer coord_scale "
    "counters_per_class delta_normalizer dets_for_show dets_for_track dont_update dot dropblock dropblock_size_abs "
    "dropblock_size_rel embedding_layer exposure flip focal_loss grad_centr ignore_thresh iou_loss iou_normalizer "
    "iou_thresh iou_thresh_kind jitter label_smooth_eps learning_rate log map mask_scale max max_delta "
    "maxpool_zero_nonmax nms_kind nms_threshold noloss noobject_scale obj_normalizer object_scale objectness_smooth "
    "onlyforward probability random ratio rescore resize reverse rotate saturation scale shift show_details "
    "sim_thresh sqrt stopbackward stream stretch stretch_sway sway thresh track_ciou_norm track_history_size "
    "train_only_bn truth_thresh type wait_stream ";

// Without its comment and its blanks, and in lower case.
std::string essence_of(std::string_view line) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  line = line.substr(0, line.find_first_of("#;"));
  std::string essence;
  for (const unsigned char byte : line) {
    if (std::isspace(byte) == 0) essence += static_cast<char>(std::tolower(byte));
    if (essence.ends_with(kNoBreakSpace)) essence.resize(essence.size() - kNoBreakSpace.size());
  }
  return essence;
}

bool opens_net(std::string_view essence) { return essence == "[net]" || essence == "[network]"; }

// Nothing unless all the text is finite numbers with commas between them. One more comma may end it.
std::optional<std::vector<double>> numbers_in(std::string_view text) {
  std::vector<double> numbers;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    const char* last = item.data() + item.size();
    double number = 0;
    const auto [end, error] = std::from_chars(item.data() + (item.starts_with('+') ? 1 : 0), last, number);
    if (error != std::errc() || end != last || !(std::abs(number) <= std::numeric_limits<float>::max())) return {};
    numbers.push_back(number);
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return numbers;
}

bool is_whole(double number) { return number == std::trunc(number) && std::abs(number) <= kMaxElements; }

std::string_view excerpt(std::string_view text) { return text.substr(0, 60); }

}  // namespace

void Section::add(const std::string& key, std::string value, int value_line) {
  if (const auto known = entries_.find(key); known == entries_.end()) {
    entries_.emplace(key, Entry{std::move(value), value_line});
  } else if (known->second.value != value) {
    known->second.overruled_line = value_line;
  }
}

const std::string* Section::take(std::string_view key) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return nullptr;
  entry->second.was_read = true;
  return &entry->second.value;
}

void Section::fail_at(std::string_view key, Diagnostic fault) const {
  const auto entry = entries_.find(key);
  throw Error(ErrorKind::kModel, std::move(fault), {.line = entry == entries_.end() ? line : entry->second.line});
}

Index Section::integer(std::string_view key, Index fallback, Index least) {
  const std::string* text = take(key);
  if (text == nullptr) return fallback;
  const std::vector<double> list = numbers_in(*text).value_or(std::vector<double>());
  if (list.size() != 1 || !is_whole(list[0]) || list[0] < static_cast<double>(least))
    fail_at(key, diagnose("{} is '{}'; give a whole number from {} to {}", key, excerpt(*text), least, kMaxElements));
  return static_cast<Index>(list[0]);
}

float Section::number(std::string_view key, float fallback) {
  const std::vector<float> list = numbers(key);
  if (list.size() > 1) fail_at(key, diagnose("{} has {} values; give one, with a decimal point", key, list.size()));
  return list.empty() ? fallback : list[0];
}

std::string Section::word(std::string_view key, std::string_view fallback) {
  const std::string* text = take(key);
  return text == nullptr ? std::string(fallback) : *text;
}

Shape Section::integers(std::string_view key) {
  return map_each(numbers(key), [&](float number) {
    if (!is_whole(number)) fail_at(key, diagnose("{} holds {}; give whole numbers", key, number));
    return static_cast<Index>(number);
  });
}

std::vector<float> Section::numbers(std::string_view key) {
  const std::string text = word(key, "");
  const std::optional<std::vector<double>> list = numbers_in(text);
  if (!list) fail_at(key, diagnose("{} is '{}'; give numbers, with commas between them", key, excerpt(text)));
  if (std::ssize(*list) > kMaxListLength)
    fail_at(key, diagnose("{} is past the limit of {} values; shorten it", key, kMaxListLength));
  return {list->begin(), list->end()};
}

void Section::refuse(std::string_view key, std::string_view meaning) {
  if (word(key, "0") == "0") return;
  fail_at(key, diagnose("{} asks for {}, which netc does not support; use a net without it", key, meaning));
}

std::vector<Diagnostic> Section::oddities() const {
  std::vector<Diagnostic> found;
  for (const auto& [key, entry] : entries_) {
    if (!entry.was_read && kIdleKeys.find(' ' + key + ' ') == std::string_view::npos) {
      found.push_back(
          diagnose("[{}] has no key '{}', so it is ignored as in Darknet; check its spelling", type, excerpt(key)));
      found.back().location.line = entry.line;
    } else if (entry.was_read && entry.overruled_line != 0) {
      found.push_back(diagnose("{} is given again, and the first value counts as in Darknet; remove one", key));
      found.back().location.line = entry.overruled_line;
    }
  }
  return found;
}

std::string Section::json() const {
  using Json = nlohmann::json;
  Json object = Json::object();
  for (const auto& [key, entry] : entries_) {
    const Json list = map_each(numbers_in(entry.value).value_or(std::vector<double>()), [](double number) {
      return is_whole(number) ? Json(static_cast<Index>(number)) : Json(number);
    });
    object[key] = list.empty() ? Json(entry.value) : list.size() == 1 ? list[0] : list;
  }
  return object.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

bool is_config(std::string_view start) {
  for (start = without_byte_order_mark(start); !start.empty();) {
    const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
    if (const std::string essence = essence_of(line); !essence.empty()) return opens_net(essence);
    start.remove_prefix(std::min(line.size() + 1, start.size()));
  }
  return false;
}

std::vector<Section> read_sections(const std::filesystem::path& path, std::string_view text) {
  std::vector<Section> sections;
  TextLines lines(path, text);
  const auto refuse = [&](Diagnostic fault) { throw Error(ErrorKind::kModel, std::move(fault), lines.location()); };
  while (const std::optional<std::string> line = lines.next()) {
    const std::string essence = essence_of(*line);
    if (essence.empty()) continue;
    if (sections.empty() && !opens_net(essence)) refuse("a Darknet cfg starts with [net]; check that this is one");
    const std::size_t sign = essence.find('=');
    if (essence.starts_with('[') && essence.ends_with(']')) {
      if (std::ssize(sections) > kMaxSections)
        refuse(diagnose("it is past the limit of {} layers; split the net", kMaxSections));
      sections.emplace_back(std::string(excerpt(essence.substr(1, essence.size() - 2))), lines.location().line);
    } else if (sign == 0 || sign == std::string::npos || essence.starts_with('[')) {
      refuse(diagnose("'{}' is neither a [section] nor a key=value; correct or remove it", excerpt(*line)));
    } else if (sign + 1 < essence.size()) {
      sections.back().add(essence.substr(0, sign), essence.substr(sign + 1), lines.location().line);
    }
  }
  if (sections.size() < 2) throw Error(ErrorKind::kModel, "it has no layers; check that it is whole", {path});
  return sections;
}

}  // namespace netc::darknet
