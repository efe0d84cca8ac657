#include "common/json.h"
#include "report.h"

namespace netc::app {
namespace {

Json summary_json(const Summary& summary) {
  Json output{{"name", summary.name}, {"shape", summary.shape}, {"min", summary.min},
              {"mean", summary.mean}, {"max", summary.max},     {"not_finite", summary.not_finite}};
  for (const std::vector<ClassScore>& item : summary.top) {
    Json classes = Json::array();
    for (const ClassScore& entry : item) classes.push_back({{"index", entry.index}, {"score", entry.score}});
    output["top"].push_back(std::move(classes));
  }
  if (summary.kind == OutputKind::kDetections) output["detections"] = Json::array();
  for (const Detection& found : summary.detections) {
    output["detections"].push_back({{"image", static_cast<Index>(found.image)},
                                    {"label", static_cast<Index>(found.label)},
                                    {"score", found.score},
                                    {"box", found.box}});
  }
  return output;
}

Json profile_json(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  Json list = Json::array();
  for (const LayerTime& layer : layers) {
    std::string names;
    Json kernels = Json::array();
    for (const KernelTime& kernel : layer.kernels) {
      names += (names.empty() ? "" : " + ") + kernel.name;
      kernels.push_back({{"name", kernel.name}, {"ms", kernel.ms}});
    }
    list.push_back({{"name", layer.name},
                    {"type", layer.type},
                    {"ms", layer.ms},
                    {"kernel", names},
                    {"kernels", kernels},
                    {"share", share_of(layer.ms, total)},
                    {"gflops", gflops(layer.multiply_adds, layer.ms)},
                    {"shape", layer.shape},
                    {"fused", layer.fused}});
  }
  return list;
}

}  // namespace

std::string report_json(const Report& report) {
  const TimeSummary& ms = report.latency_ms;
  Json document{{"device", report.device},
                {"load_ms", report.load_ms},
                {"latency_ms", {{"median", ms.median}, {"min", ms.min}, {"p90", ms.p90}}},
                {"warmup", report.warmup},
                {"repeat", report.repeat},
                {"random_input", report.random_input},
                {"outputs", Json::array()}};
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    Json output = summary_json(report.outputs[i]);
    if (!report.files.empty()) output["file"] = report.files[i].native();
    document["outputs"].push_back(std::move(output));
  }
  if (report.layers) document["layers"] = profile_json(*report.layers);
  return json_text(document);
}

}  // namespace netc::app
