#include "netc/summary_json.h"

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

Json output_json(const Summary& summary) {
  if (summary.kind == OutputKind::kDetections) return {{"detections", detections_json(summary.detections)}};
  Json output = Json::object();
  if (!summary.top.empty()) output["top"] = classes_json(summary.top.front());
  if (!summary.classifies || summary.shape.front() > 1) {
    output["shape"] = summary.shape;
    output["values"] = summary.first_values;
  }
  return output;
}

}  // namespace

std::string summary_json(const Summary& summary) {
  Json output{{"name", summary.name}, {"shape", summary.shape}, {"min", summary.min},
              {"mean", summary.mean}, {"max", summary.max},     {"not_finite", summary.not_finite}};
  for (const std::vector<ClassScore>& item : summary.top) output["top"].push_back(classes_json(item));
  if (summary.kind == OutputKind::kDetections) output["detections"] = detections_json(summary.detections);
  return one_line(output);
}

std::string answer_json(const Answer& answer, std::string_view setup) {
  Json line = Json::object();
  if (answer.frame) {
    line["frame"] = *answer.frame;
  } else {
    line["file"] = answer.file;
  }
  if (answer.error.empty()) {
    line["width"] = answer.size.width;
    line["height"] = answer.size.height;
    if (answer.bytes) line["bytes"] = *answer.bytes;
    if (answer.hash) line["hash"] = fmt::format("{:016x}", *answer.hash);
    Json& outputs = line["outputs"] = Json::object();
    for (const Summary& summary : answer.outputs) outputs[summary.name] = output_json(summary);
  } else {
    line["error"] = answer.error;
  }
  if (answer.truth) line["truth"] = *answer.truth;
  if (answer.rank) line["rank"] = *answer.rank;
  if (!setup.empty()) line["setup"] = setup;
  return one_line(line);
}

std::optional<StoredAnswer> parse_answer(std::string_view line) {
  try {
    const Json fields = Json::parse(line);
    StoredAnswer answer{fields.value("file", ""), fields.value("setup", ""), fields.contains("error")};
    if (fields.contains("file") == fields.contains("frame") || answer.failed == fields.contains("outputs")) return {};
    if (fields.contains("rank")) answer.rank = fields.at("rank").get<Index>();
    if (fields.contains("bytes")) answer.bytes = fields.at("bytes").get<Index>();
    if (fields.contains("truth")) answer.truth = fields.at("truth").get<Index>();
    const std::string hash = fields.value("hash", "");
    if (!hash.empty()) std::from_chars(hash.data(), hash.data() + hash.size(), answer.hash.emplace(), 16);
    return answer;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace netc
