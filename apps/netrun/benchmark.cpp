#include "benchmark.h"

#include <algorithm>

#include "api/model_data.h"
#include "base/file_set.h"
#include "benchmark/roofline.h"
#include "benchmark_report.h"
#include "common/console.h"

namespace netc::app {

void run_benchmark(const Model& model, std::span<const Tensor> inputs, const DeviceOptions& device,
                   const Arguments& arguments, Report& report) {
  const ModelData& data = internals(model);
  const BenchmarkOptions options{.device = device,
                                 .warmup = report.warmup,
                                 .repeat = report.repeat,
                                 .backward = arguments.backward,
                                 .fuse = arguments.options.fuse,
                                 .layers = arguments.layers};
  Benchmark benchmark = within({data.files().main()}, [&] {
    if (data.is_stored() && data.provenance().fused) {
      fail(ErrorKind::kModel,
           "it is fused, and --standalone, --layer and --backward need its layers apart; give the files that it was "
           "made from, or convert them with --no-fuse");
    }
    Graph graph = data.graph();
    resize_inputs(graph, shapes_of(inputs));
    return arguments.standalone ? benchmark_layers(graph, inputs, options)
                                : benchmark_training(std::move(graph), inputs, options);
  });
  data.require_unchanged_weights();
  std::ranges::for_each(benchmark.notes, log_note);
  sort_layers(benchmark.layers, arguments.sort, &LayerBenchmark::ms);
  FileSet files;
  if (!arguments.profile_csv.empty()) files.add(arguments.profile_csv, benchmark_csv(benchmark));
  if (!arguments.roofline.empty()) files.add(arguments.roofline, roofline_svg(benchmark));
  files.commit();
  report.device = benchmark.device;
  report.load_ms += benchmark.planning_ms;
  report.latency_ms = benchmark.latency_ms;
  report.benchmark = std::move(benchmark);
}

}  // namespace netc::app
