#include "opencl/backend.h"

#include <algorithm>

#include "opencl/device/context.h"
#include "opencl/device/drivers.h"
#include "opencl/planning/lowering.h"
#include "opencl/running/executable.h"
#include "passes/save_work.h"
#include "reference/evaluate.h"

namespace netc {
namespace opencl {
namespace {

class OpenClPlan : public Plan {
 public:
  OpenClPlan(Graph graph, Program program, Resources& resources)
      : graph_(std::move(graph)), program_(std::move(program)), executable_(resources, program_, program_.calls) {
    // Drivers put off some of their building until a kernel's first launch.
    resources.context.programs().settle([&] { executable_.rehearse(); });
  }

  std::vector<Tensor> run(const Run& run) const override {
    executable_.aim_outputs(run.places);
    if (!executable_.run(run.inputs, run.profile)) {
      reference::run(graph_, run.inputs);  // A kernel can only raise a flag. This finds the layer and the value.
      fail(ErrorKind::kInput, "an index that the net computed on the device lies outside the blob that it is for");
    }
    const std::span<Tensor> outputs = executable_.outputs();
    for (const View& list : program_.lists) {
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (!program_.outputs[i].same_place(list)) continue;
        const float* first = outputs[i].data();
        outputs[i] = Tensor::view({std::find(first, first + list.shape[0], -1.0F) - first}, first);
      }
    }
    return {outputs.begin(), outputs.end()};
  }

  Index memory_bytes() const override { return executable_.memory_bytes(); }

 private:
  Graph graph_;
  Program program_;
  mutable Executable executable_;
};

class OpenClBackend : public Backend {
 public:
  OpenClBackend(const cl::Device& device, const Traits& traits, const SessionOptions& options)
      : description_(fmt::format("opencl:{} ({}{})", options.number, device.getInfo<CL_DEVICE_NAME>(),
                                 options.precision == Precision::kFp16 ? ", fp16" : "")),
        context_(device, traits),
        resources_{context_, traits, options, context_.programs().identity()} {}

  std::string description(std::optional<int> /*threads*/) const override { return description_; }

  Precision precision() const override { return resources_.options.precision; }

  bool runs_in_turn() const override { return true; }

  void adapt(Graph& graph) const override { save_work(graph); }

  std::unique_ptr<Plan> plan(Graph graph, const Team& /*team*/) override {
    while (true) {
      try {
        return std::make_unique<OpenClPlan>(graph, lower(graph, resources_), resources_);
      } catch (const GroupTooLarge& refusal) {
        limit_groups(resources_.traits, refusal.largest);
        free_unused_weights();  // Other tiles need other packings.
      }
    }
  }

  void free_unused_weights() override {
    resources_.packed.free_unused();
    resources_.weights.free_unused();
  }

  std::optional<Builds> builds() const override { return context_.builds(); }

 private:
  std::string description_;
  Context context_;
  Resources resources_;
};

}  // namespace
}  // namespace opencl

std::vector<OpenClDevice> opencl_devices() {
  return opencl::translating_errors([] {
    std::vector<OpenClDevice> list;
    for (const cl::Device& device : opencl::usable_devices()) {
      list.push_back({opencl::is_gpu(device), opencl::describe(device)});
    }
    return list;
  });
}

std::shared_ptr<Backend> make_opencl_backend(const SessionOptions& options,
                                             const std::function<void(opencl::Traits&)>& adjust) {
  return opencl::translating_errors([&] {
    const std::vector<cl::Device> devices = opencl::usable_devices();
    if (options.number < 0 || options.number >= std::ssize(devices)) {
      fail(ErrorKind::kDevice, "there is no OpenCL device {}", options.number);
    }
    opencl::Traits traits = opencl::traits_of(devices[options.number]);
    if (adjust) adjust(traits);
    opencl::limit_groups(traits, traits.largest_group);
    return std::make_shared<opencl::OpenClBackend>(devices[options.number], traits, options);
  });
}

}  // namespace netc
