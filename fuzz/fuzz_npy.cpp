#include "cpu/backend.h"
#include "data/npy.h"
#include "exercise.h"
#include "passes/fuse.h"
#include "runtime/runner.h"

namespace netc::fuzz {

// An array brings its own shape, so it also makes a net plan again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static Runner runner = [] {
    const ModelOptions seeded = {.random_weights = true};
    Graph graph = import_model({.net = NETC_FUZZ_SEEDS "/convolutions.prototxt"}, seeded).graph;
    fuse(graph);
    return Runner(std::move(graph), make_cpu_backend(1));
  }();
  allow_refusal([&] { runner.run(std::vector{parse_npy(as_text(data, size))}); });
  return 0;
}

}  // namespace netc::fuzz
