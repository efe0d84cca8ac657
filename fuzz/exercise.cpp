#include "exercise.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "cpu/backend.h"
#include "json/json.h"
#include "passes/fuse.h"
#include "runtime/reference_backend.h"
#include "runtime/runner.h"

namespace netc::fuzz {
namespace {

// Large nets are valid, but slow. An empty axis counts as 1, as the others beside it can still be long.
bool is_small(const Graph& graph) {
  constexpr Index kMostValues = 20'000;
  Index total = 0;
  for (const Value& value : graph.values) {
    Shape shape = value.shape;
    std::ranges::replace(shape, 0, 1);
    total += element_count(shape);
  }
  return total <= kMostValues;
}

// Our own code made this graph, so here an Error is a finding too.
void require_valid(const Graph& graph) {
  try {
    verify(graph);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    std::abort();
  }
}

// Starts with 0, so that the first values are valid indices and labels.
std::vector<Tensor> make_inputs(const Graph& graph) {
  std::vector<Tensor> inputs;
  for (const Port& port : graph.inputs) {
    Tensor& input = inputs.emplace_back(Tensor::uninitialized(graph.shape(port.value)));
    Index count = 0;
    for (float& value : input.writable()) value = static_cast<float>(count++ % 7) * 0.25F;
  }
  return inputs;
}

void run(const Graph& graph, const std::shared_ptr<Backend>& backend) {
  allow_refusal([&] {
    Runner runner(graph, backend);
    Profile profile;
    runner.run(make_inputs(graph), &profile);

    Graph resized = graph;
    std::vector<Shape> shapes;
    for (const Port& port : graph.inputs) {
      Shape& shape = shapes.emplace_back(graph.shape(port.value));
      if (!shape.empty()) ++shape[0];
    }
    resize_inputs(resized, shapes);
    if (is_small(resized)) runner.run(make_inputs(resized));
  });
}

}  // namespace

std::filesystem::path as_file(std::string_view bytes) {
  static const std::filesystem::path path = fmt::format("/proc/self/fd/{}", memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void exercise_graph(const Graph& graph) {
  require_valid(graph);
  allow_refusal([&] { source_layers_json(graph); });
  if (!is_small(graph)) return;
  run(graph, make_reference_backend());
  run(graph, make_cpu_backend(1));
  allow_refusal([&] {
    Graph fused = graph;
    fuse(fused);
    require_valid(fused);
    nodes_json(fused);
    run(fused, make_cpu_backend(1));
  });
}

void exercise_files(const ModelFiles& files) {
  allow_refusal([&] {
    importer_of(files)->check(files, {});
    const Graph outline = import_model(files, {.fuse = false}, WeightsMode::kShapeOnly).graph;
    const ModelOptions seeded = {.fuse = false, .random_weights = true};
    exercise_graph(is_small(outline) ? import_model(files, seeded).graph : outline);
  });
}

}  // namespace netc::fuzz
