#include <sys/mman.h>
#include <unistd.h>

#include "caffe/nets.h"
#include "cpu/backend.h"
#include "cpu/harness.h"
#include "passes/fuse.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/random_graph.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// Holds NaNs, and lies against a page that cannot be touched: after it, and so mostly unaligned, or before it.
Tensor fenced(const Shape& shape, bool at_end) {
  const Index page = getpagesize();
  const Index bytes = element_count(shape) * Index{sizeof(float)};
  const Index open = round_up(bytes, page);
  auto* block = static_cast<char*>(mmap(nullptr, open + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(block + page, open, PROT_READ | PROT_WRITE) == 0);
  Tensor tensor = Tensor::view(shape, reinterpret_cast<float*>(block + page + (at_end ? open - bytes : 0)),
                               std::shared_ptr<void>(block, [=](void* all) { munmap(all, open + 2 * page); }));
  std::ranges::fill(tensor.writable(), std::numeric_limits<float>::quiet_NaN());
  return tensor;
}

TEST_CASE("a run stays within the caller's memory, and does not depend on what it held", "[api]") {
  for (std::uint32_t seed = 0; seed < random_graph_count(40); ++seed) {
    INFO("seed " << seed);
    Graph graph = random_graph(seed);
    fuse(graph);
    const Tensor values = random_inputs(graph, seed)[0];
    on_every_target([&] {
      Runner runner(graph, make_cpu_backend(2));
      const std::vector<Tensor> expected = runner.deliver({&values, 1}, {});
      for (const bool at_end : {false, true}) {
        Tensor input = fenced(values.shape(), at_end);
        std::ranges::copy(values.values(), input.writable().begin());
        std::vector<Tensor> outputs;
        std::vector<std::span<float>> buffers(expected.size());
        std::ranges::transform(expected, buffers.begin(), [&](const Tensor& output) {
          return outputs.emplace_back(fenced(output.shape(), at_end)).writable();
        });
        runner.deliver({&input, 1}, buffers);
        check_close(outputs, expected, 0);
        check_close(input, values, 0);
        check_close(runner.run({&values, 1}), expected, 0);
      }
    });
  }
}

TEST_CASE("among many buffers, in any order, each overlap is found", "[api]") {
  NetFiles net{input("a", {4}) + input("b", {1})};
  for (int i = 0; i < 3; ++i)
    net.prototxt += layer(fmt::format("y{}", i), "Power", {i < 2 ? "b" : "a"}, "power_param { scale: 2 }");
  Runner runner(net.import().graph, make_cpu_backend(1));
  std::vector<float> memory{1, 2, 3, 4, 0, 0, 0, 0};
  const std::span<float> all(memory);
  // One input lies within the other, and two outputs lie in the rest of that.
  const std::vector<Tensor> inputs{Tensor::view({4}, all.data()), Tensor::view({1}, &all[1])};
  runner.deliver(inputs, std::vector{all.subspan(3, 1), all.subspan(0, 1), all.subspan(4, 4)});
  CHECK(memory == std::vector<float>{4, 2, 3, 4, 2, 4, 6, 8});
  CHECK_THAT(error_of([&] {
               runner.deliver(inputs, std::vector{all.subspan(7, 1), all.subspan(0, 1), all.subspan(4, 4)});
             }),
             mentions("output 2 overlaps"));
}

}  // namespace
}  // namespace netc::test
