#include "base/instruction_set.h"

#include "apps/small_net.h"
#include "cpu/backend.h"
#include "cpu/harness.h"
#include "runtime/runner.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

TEST_CASE("the device's line names the arithmetic of fast", "[int16]") {
  on_every_target([] {
    const cpu::Machine machine = fixed_machine();
    const auto line = [&](Precision precision) {
      return make_cpu_backend({.threads = 2, .precision = precision}, machine)->description({});
    };
    CHECK(line(Precision::kFp32) == fmt::format("cpu ({}, 2 threads)", machine.name));
    CHECK(line(Precision::kFast) ==
          fmt::format("cpu ({}, {}, 2 threads)", machine.name, has_int16() ? "int16" : "fp32 as nothing is quicker"));
  });
}

TEST_CASE("on a processor with nothing quicker, fast is fp32 and says so", "[int16]") {
  cpu::Machine machine = fixed_machine();
  machine.int16 = cpu::simd::Int16Unit::kNone;
  const auto backend = make_cpu_backend({.threads = 1, .precision = Precision::kFast}, machine);
  CHECK(backend->precision() == Precision::kFp32);
  CHECK(backend->description({}) == fmt::format("cpu ({}, fp32 as nothing is quicker, 1 thread)", machine.name));

  Sketch net(1);
  const ValueId x = net.convolve(net.convolve(net.input({1, 96, 8, 8}), 96, 3), 96, 1);
  const Graph graph =
      net.finish({net.build.node(op::MatMul{}, {x, net.weights({Index{96} * 8 * 8, 20}), net.weights({20})})});
  const std::vector<Tensor> inputs = random_inputs(graph, 1);
  CHECK(have_same_bits(Runner(graph, backend).run(inputs), Runner(graph, make_cpu_backend(1, machine)).run(inputs)));
}

TEST_CASE("NETC_MAX_ISA holds the programs to an instruction set", "[int16]") {
  const auto [limit, set] = GENERATE(table<std::string, InstructionSet>({{"sse4", InstructionSet::kSse4},
                                                                         {"avx2", InstructionSet::kAvx2},
                                                                         {"avx2_vnni", InstructionSet::kAvx2},
                                                                         {"avx512", InstructionSet::kAvx512},
                                                                         {"", InstructionSet::kAvx512}}));
  CAPTURE(limit);
  if (set > best_instruction_set()) return;
  chosen_instruction_set() = set;
  const std::string_view name = cpu::simd::current_target().name;
  chosen_instruction_set() = best_instruction_set();
  const Workspace here;
  write_small_net(here);
  const std::string command = "NETC_MAX_ISA=" + limit + " netrun model.prototxt --repeat=1 --precision=fast --json";
  CHECK_THAT(here.succeed(command).json()["device"].get<std::string>(), mentions(fmt::format("({},", name)));
}

TEST_CASE("a bad NETC_MAX_ISA is one error, which lists the good ones", "[int16]") {
  const Workspace here;
  write_small_net(here);
  CHECK_THAT(here.refuse("NETC_MAX_ISA=avx3 netrun model.prototxt --repeat=1", 2),
             mentions("NETC_MAX_ISA is 'avx3'") && mentions("sse4, avx2, avx2_vnni or avx512"));
}

}  // namespace
}  // namespace netc::test
