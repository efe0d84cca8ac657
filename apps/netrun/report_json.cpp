#include "benchmark_report.h"
#include "common/json.h"
#include "jobs/summary_json.h"
#include "proof_report.h"
#include "report.h"

namespace netc::app {
namespace {

Json profile_json(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  Json list = Json::array();
  for (const LayerTime& layer : layers) {
    Json kernels = Json::array();
    for (const KernelTime& kernel : layer.kernels) {
      kernels.push_back({{"name", kernel.name}, {"ms", kernel.ms}});
    }
    list.push_back({{"name", layer.name},
                    {"type", layer.type},
                    {"ms", layer.ms},
                    {"kernel", kernel_names(layer)},
                    {"kernels", kernels},
                    {"share", share_of(layer.ms, total)},
                    {"gflops", gflops(layer.multiply_adds, layer.ms)},
                    {"shape", layer.shape},
                    {"fused", layer.fused}});
  }
  return list;
}

Json types_json(const std::vector<LayerTime>& layers) {
  const double total = total_ms(layers);
  Json list = Json::array();
  for (const TypeTime& sum : times_by_type(layers)) {
    list.push_back({{"type", sum.type},
                    {"layers", sum.layers},
                    {"ms", sum.ms},
                    {"share", share_of(sum.ms, total)},
                    {"gflops", gflops(sum.multiply_adds, sum.ms)}});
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
    Json output = Json::parse(summary_json(report.outputs[i]));
    if (!report.files.empty()) output["file"] = report.files[i].native();
    document["outputs"].push_back(std::move(output));
  }
  for (const PictureReport& picture : report.pictures) {
    document["pictures"].push_back({{"input", picture.input},
                                    {"file", picture.file.native()},
                                    {"width", picture.size.width},
                                    {"height", picture.size.height},
                                    {"preprocessing", picture.preprocessing}});
  }
  if (const std::optional<Builds>& builds = report.builds) {
    document["build"] = {
        {"ms", 1000 * builds->seconds}, {"from_source", builds->from_source}, {"from_cache", builds->from_cache}};
  }
  if (report.layers) {
    document["layers"] = profile_json(*report.layers);
    document["types"] = types_json(*report.layers);
  }
  if (report.benchmark) document.update(benchmark_json(*report.benchmark));
  document.update(proof_json(report.proof));
  return json_text(document);
}

std::string profile_trace(const std::vector<LayerTime>& layers, const std::string& device) {
  Json events = Json::array();
  events.push_back({{"name", "thread_name"}, {"ph", "M"}, {"pid", 1}, {"tid", 1}, {"args", {{"name", device}}}});
  // In whole nanoseconds, since a viewer drops a slice that rounding has pushed out of its parent.
  const auto add = [&](const std::string& name, const char* category, Index start, Index length) {
    events.push_back({{"name", name},
                      {"cat", category},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", 1},
                      {"ts", static_cast<double>(start) / 1000},
                      {"dur", static_cast<double>(length) / 1000}});
  };
  const auto nanoseconds = [](const KernelTime& kernel) { return static_cast<Index>(kernel.ms * 1e6); };
  Index now = 0;
  for (const LayerTime& layer : layers) {
    Index length = 0;
    for (const KernelTime& kernel : layer.kernels) length += nanoseconds(kernel);
    add(layer.name, "layer", now, length);
    events.back()["args"] = {{"type", layer.type},
                             {"shape", to_string(layer.shape)},
                             {"gflops", gflops(layer.multiply_adds, layer.ms)},
                             {"fused", layer.fused}};
    for (const KernelTime& kernel : layer.kernels) {
      add(kernel.name, "kernel", now, nanoseconds(kernel));
      now += nanoseconds(kernel);
    }
  }
  return json_text({{"traceEvents", events}});
}

}  // namespace netc::app
