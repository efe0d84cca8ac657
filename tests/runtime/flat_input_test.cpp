#include "cpu/backend.h"
#include "graph/statistics.h"
#include "opencl/harness.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

TEST_CASE("a flat input less its mean is exactly zero on every device") {
  const std::vector<std::shared_ptr<Backend>> backends{make_cpu_backend(2, cpu::current_machine()),
                                                       Rig{false}.backend(), Rig{true}.backend()};
  const Shape shape{2, 3, 227, 101};
  for (const Shape& axes : {Shape{2, 3}, {1, 2, 3}, {0, 2, 3}, {1}}) {
    for (const bool channels_last : {false, true}) {
      Sketch net(1);
      ValueId x = net.input(shape);
      if (channels_last) x = net.build.node(op::Pool{op::Pooling::kMax, {2, 2}, {1, 1}, {0, 0}}, {x});
      const Graph graph = net.finish({centre(net.build, x, axes)});
      for (const auto& backend : backends) {
        Runner runner(graph, backend);
        for (const float value : {255.0F, 0.1F, -104.00698F}) {
          CAPTURE(axes, channels_last, value);
          const Tensor result = runner.run(std::vector{Tensor::filled(shape, value)})[0];
          check_close(result, Tensor::filled(result.shape(), 0), 0);
        }
      }
    }
  }
}

}  // namespace
}  // namespace netc::test
