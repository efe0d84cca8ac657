#include "jobs/result_json.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace netc {
namespace {

// With float for its numbers, a score is written in its own shortest digits.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, Index, std::uint64_t, float>;

std::string one_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json classes_json(const std::vector<ClassScore>& classes) {
  Json list = Json::array();
  for (const ClassScore& entry : classes) {
    list.push_back({{"index", entry.index}, {"score", entry.score}});
    if (!entry.name.empty()) list.back()["name"] = entry.name;
  }
  return list;
}

Json detections_json(const std::vector<Detection>& detections) {
  Json list = Json::array();
  for (const Detection& found : detections) {
    list.push_back({{"image", found.image}, {"label", found.label}, {"score", found.score}, {"box", found.box}});
    if (!found.name.empty()) list.back()["name"] = found.name;
  }
  return list;
}

// Without its brackets or braces.
std::string inner_text(const Json& container) {
  const std::string text = one_line(container);
  return text.substr(1, text.size() - 2);
}

// A few at a time: a Json of them all is four times their size, and aborts if its destructor finds no memory.
void append_values(std::string& text, const std::vector<float>& values) {
  constexpr std::ptrdiff_t kAtOnce = 256;
  for (auto first = values.begin(); first != values.end();) {
    const auto last = first + std::min(kAtOnce, values.end() - first);
    if (first != values.begin()) text += ',';
    text += inner_text(std::vector(first, last));
    first = last;
  }
}

void append_output(std::string& text, const Summary& summary) {
  Json output = Json::object();
  const bool detects = summary.kind == OutputKind::kDetections;
  const bool has_values = !detects && (!summary.classifies || summary.shape.front() > 1);
  if (detects) output["detections"] = detections_json(summary.detections);
  if (!detects && !summary.top.empty()) output["top"] = classes_json(summary.top.front());
  if (has_values) output["shape"] = summary.shape;
  text += one_line(summary.name) + ":{" + inner_text(output);
  if (has_values) {
    text += R"(,"values":[)";
    append_values(text, summary.first_values);
    text += ']';
  }
  text += '}';
}

std::uint64_t from_hex(const std::string& digits) {
  std::uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 16);
  return number;
}

}  // namespace

std::string summary_json(const Summary& summary) {
  Json output{{"name", summary.name}, {"shape", summary.shape}, {"min", summary.min},
              {"mean", summary.mean}, {"max", summary.max},     {"not_finite", summary.not_finite}};
  for (const std::vector<ClassScore>& item : summary.top) output["top"].push_back(classes_json(item));
  if (summary.kind == OutputKind::kDetections) output["detections"] = detections_json(summary.detections);
  return one_line(output);
}

std::string result_json(const InferenceResult& result, std::string_view setup) {
  Json line = Json::object();
  if (result.frame) {
    line["frame"] = *result.frame;
  } else {
    line["file"] = result.file;
  }
  if (result.error.empty()) {
    line["width"] = result.size.width;
    line["height"] = result.size.height;
    if (result.bytes) line["bytes"] = *result.bytes;
    if (result.hash) line["hash"] = fmt::format("{:016x}", *result.hash);
  } else {
    line["error"] = result.error;
  }
  std::string text = '{' + inner_text(line);
  if (result.error.empty()) {
    text += R"(,"outputs":{)";
    for (const Summary& summary : result.outputs) {
      if (&summary != result.outputs.data()) text += ',';
      append_output(text, summary);
    }
    text += '}';
  }
  Json rest = Json::object();
  if (result.truth) rest["truth"] = *result.truth;
  if (result.rank) rest["rank"] = *result.rank;
  if (!setup.empty()) {
    rest["id"] = fmt::format("{:016x}", result.id);
    rest["setup"] = setup;
  }
  if (!rest.empty()) text += ',' + inner_text(rest);
  text += '}';
  return text;
}

std::optional<StoredResult> parse_result(std::string_view line) {
  try {
    const Json fields = Json::parse(line, [](int depth, Json::parse_event_t, Json&) { return depth < 2; });
    StoredResult result{fields.value("file", ""), fields.value("setup", ""), fields.contains("error")};
    if (fields.contains("file") == fields.contains("frame") || result.failed == fields.contains("outputs")) return {};
    if (fields.contains("rank")) result.rank = fields.at("rank").get<Index>();
    if (fields.contains("truth")) result.truth = fields.at("truth").get<Index>();
    result.hash = from_hex(fields.value("hash", ""));
    result.id = from_hex(fields.value("id", ""));
    return result;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace netc
