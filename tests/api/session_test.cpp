#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "api/nets.h"

namespace netc::test {
namespace {

Session two_outputs_on(Device device) {
  ModelOptions options = sums_weights();
  options.outputs = {"sums", "out", "data"};
  return Session(Model::from_memory(kSumsNet, options), {.device = device});
}

// Whether `work` gives true in a forked process, in good time.
bool holds_in_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(work() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST_CASE("a session says what fast is on its device, and leaves the model's other sessions in fp32", "[api]") {
  const Model model = sums_model(1.0001F);
  const Device device = GENERATE(Device::kCpu, Device::kReference, Device::kOpenCl);
  const Session fast(model, {.device = device, .precision = Precision::kFast});
  const Session plain(model, {.device = device});
  CHECK((fast.precision() == Precision::kFp16) == (device == Device::kOpenCl));
  CHECK((fast.precision() != Precision::kFast || device == Device::kCpu));
  CHECK(std::abs(run_sums(fast)[0] - 2) < 1e-2);
  CHECK(plain.precision() == Precision::kFp32);
  CHECK(run_sums(plain)[0] == 2 * 1.0001F);
}

TEST_CASE("results are the caller's to keep, or lie in its buffers", "[api]") {
  const Session session = two_outputs_on(GENERATE(Device::kCpu, Device::kReference, Device::kOpenCl));
  INFO(session.device());
  CHECK(session.prepare({{2, 2}}) == std::vector<Shape>{{2, 3}, {2, 3}, {2, 2}});
  const std::vector<Tensor> kept = session.run({Tensor({1, 2}, {2, 5})});

  Floats input{1, 4};
  Floats sums(4, 9);
  Floats out(3);
  Floats echo(2);
  const std::vector<Tensor> results = session.run({Tensor::view({1, 2}, input.data())}, {sums, out, echo});
  CHECK(results[0].data() == sums.data());
  CHECK(results[0].shape() == Shape{1, 3});

  session.run({Tensor({1, 2}, {8, 8})});
  CHECK(sums == Floats{1, 4, -3, 9});
  CHECK(out == Floats{1, 4, 0});
  CHECK(echo == input);
  CHECK(floats_of(kept[0]) == Floats{2, 5, -3});
  CHECK(floats_of(kept[2]) == Floats{2, 5});
}

TEST_CASE("an output may take an input's memory, but not another output's", "[api]") {
  const Session session = two_outputs_on(GENERATE(Device::kCpu, Device::kReference, Device::kOpenCl));
  INFO(session.device());
  Floats both{2, 5, 0};
  Floats out(3);
  Floats echo(2);
  const std::vector<Tensor> inputs{Tensor::view({1, 2}, both.data())};
  session.run(inputs, {std::span(both), out, echo});
  CHECK(both == Floats{2, 5, -3});
  CHECK(echo == Floats{2, 5});
  CHECK_THAT(error_of([&] { session.run(inputs, {out, out, echo}); }), mentions("overlaps"));
  CHECK_THAT(error_of([&] { session.run(inputs, {out, echo, both}); }), mentions("room for only 2"));
  CHECK_THAT(error_of([&] { session.run(inputs, {out}); }), mentions("3 outputs"));
}

TEST_CASE("an input that no output needs may be left empty", "[api]") {
  const Model model = Model::from_memory(std::string(kSumsNet) + R"(input: "label" input_shape { dim: 1 })",
                                         {.outputs = {"out"}, .blobs = sums_weights().blobs});
  CHECK_FALSE(model.inputs().at(1).needed);
  CHECK(floats_of(Session(model).run({Tensor({1, 2}, {2, 5}), Tensor()})[0]) == Floats{2, 5, 0});
}

TEST_CASE("the profile has each layer's work, under the user's names", "[api]") {
  const Session session(sums_model());
  const std::vector<LayerTime> layers = session.profile({Tensor::filled({4, 2}, 1)}, 3);
  const auto product = std::ranges::find(layers, "fc", &LayerTime::name);
  REQUIRE(product != layers.end());
  CHECK(product->type == "InnerProduct");
  CHECK(product->fused == std::vector<std::string>{"relu"});
  CHECK(product->multiply_adds == 24);
  CHECK(product->ms > 0);
  CHECK_THAT(error_of([&] { session.profile({Tensor::filled({4, 2}, 1)}, 0); }), mentions("at least one run"));
}

TEST_CASE("a session survives fork, even while another thread runs it", "[api]") {
  const Model model = Model::from_memory(R"(input: "data" input_shape { dim: 1 dim: 16 dim: 32 dim: 32 }
      layer { name: "conv" type: "Convolution" bottom: "data" top: "conv"
              convolution_param { num_output: 32 kernel_size: 3 weight_filler { type: "xavier" } } })",
                                         {.random_weights = true});
  std::optional<Session> session(std::in_place, model, SessionOptions{.threads = 2});
  const auto result = [&] { return floats_of(session->run({Tensor::filled({1, 16, 32, 32}, 1)})[0]); };
  const Floats expected = result();
  const auto agrees = [&] { return result() == expected; };

  CHECK(holds_in_child([&] { return agrees() && holds_in_child(agrees); }));
  CHECK(holds_in_child([&] {
    session.reset();
    session.emplace(model);
    return agrees();
  }));
#ifndef __SANITIZE_ADDRESS__  // Its allocator can be left locked by a fork.
  const std::jthread busy([&](const std::stop_token& token) {
    while (!token.stop_requested()) result();
  });
  for (int i = 0; i < 5; ++i) CHECK(holds_in_child(agrees));
#endif
  CHECK(agrees());
}

TEST_CASE("OpenCL is refused after a fork, and does not hang", "[api]") {
  const Session session(sums_model(), {.device = Device::kOpenCl});
  CHECK(holds_in_child([&] { return error_of([&] { run_sums(session); }).find("forked") != std::string::npos; }));
  CHECK(run_sums(session) == Floats{2, 5, 0});
}

}  // namespace
}  // namespace netc::test
