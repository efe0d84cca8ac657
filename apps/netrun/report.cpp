#include "report.h"

#include "api/device.h"
#include "common/console.h"

namespace netc::app {
namespace {

std::string latency_text(const Report& report) {
  const TimeSummary& ms = report.latency_ms;
  const std::string times = report.repeat == 1
                                ? fmt::format("{:.3f} ms for one run", ms.median)
                                : fmt::format("median {:.3f} ms, min {:.3f} ms, p90 {:.3f} ms over {} runs", ms.median,
                                              ms.min, ms.p90, report.repeat);
  const std::optional<Builds>& builds = report.builds;
  const std::string building =
      builds ? fmt::format("building took {:.1f} ms: {} from source, {} from the cache\n", 1000 * builds->seconds,
                           count_of(builds->from_source, "program"), builds->from_cache)
             : "";
  return fmt::format("{}: {}; loaded in {:.1f} ms\n{}", report.device, times, report.load_ms, building);
}

}  // namespace

std::string report_text(const Report& report) {
  std::string text;
  for (std::size_t i = 0; i < report.outputs.size(); ++i) {
    const Summary& output = report.outputs[i];
    const std::string file = report.files.empty() ? "" : "  written to " + printable(report.files[i].native());
    text += fmt::format("{}  {}{}\n{}", bold(printable(output.name)), to_string(output.shape), file,
                        summary_text(output, !report.images.empty()));
  }
  if (const std::string checks = verification_text(report.checks); !checks.empty()) text += "\n" + checks;
  if (report.layers) text += "\n" + profile_text(*report.layers);
  if (report.benchmark) return benchmark_text(*report.benchmark) + latency_text(report);
  if (report.timed) text += "\n" + latency_text(report);
  return text;
}

std::string report_json(const Report& report) {
  const TimeSummary& ms = report.latency_ms;
  Json document{{"device", report.device},
                {"precision", precision_name(report.precision)},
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
  for (const ImageInput& image : report.images) {
    document["pictures"].push_back({{"input", image.input},
                                    {"file", image.file.native()},
                                    {"width", image.picture.size.width},
                                    {"height", image.picture.size.height},
                                    {"preprocessing", image.preprocessor.describe()}});
  }
  if (const std::optional<Builds>& builds = report.builds) {
    document["build"] = {
        {"ms", 1000 * builds->seconds}, {"from_source", builds->from_source}, {"from_cache", builds->from_cache}};
  }
  if (report.layers) document.update(profile_json(*report.layers));
  if (report.benchmark) document.update(benchmark_json(*report.benchmark));
  document.update(verification_json(report.checks));
  return json_text(document);
}

}  // namespace netc::app
