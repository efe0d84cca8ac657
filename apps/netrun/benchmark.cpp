#include <algorithm>

#include "common/console.h"
#include "steps.h"

namespace netc::app {

bool run_benchmark(const Request& request) {
  constexpr int kDefaultRuns = 10;
  const Arguments& arguments = request.arguments;
  const InputFiles input_files = open_inputs(request);
  claim_results(request, input_files);
  Report report = start_report(request, input_files);
  report.repeat = std::min(arguments.repeat.value_or(kDefaultRuns), kMaxProfiledRuns);
  if (report.random_input) log_note(kRandomInputNote);
  const std::vector<Tensor> inputs = input_files.load();
  report.load_ms = 1000 * seconds_since(request.start);

  const ModelData& data = internals(request.model);
  const BenchmarkOptions options{.device = arguments.device_options,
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
  report.precision = benchmark.precision;
  report.load_ms += benchmark.planning_ms;
  report.latency_ms = benchmark.latency_ms;
  report.benchmark = std::move(benchmark);
  print(arguments.json ? report_json(report) : report_text(report));
  return true;
}

}  // namespace netc::app
