#include <fmt/format.h>

#include "base/user_cache.h"
#include "graph/cost.h"
#include "opencl/planning/convolution.h"
#include "opencl/running/stopwatch.h"
#include "planning/tuning.h"

namespace netc::opencl {
namespace {

// Everything that the ranking of the methods depends on.
std::string key_of(const Job& job, const Resources& resources) {
  const Convolution& conv = job.conv;
  const Traits& traits = resources.traits;
  std::string key = fmt::format("{}{} {} {} {} {}; {} {} {}", resources.identity, traits.gpu_form, traits.lanes,
                                traits.compute_units, resources.stores_halves(), resources.options.workspace_limit,
                                conv.groups, conv.expects_zeros, job.residual.has_value());
  for (const Layout& layout : {conv.input, conv.output}) {
    key += fmt::format("; {} {} {} {} {}", layout.images, layout.height, layout.width, layout.channels,
                       layout.channel_stride);
  }
  for (const WindowAxis& reach : {conv.y, conv.x}) {
    key += fmt::format("; {} {} {} {}", reach.taps, reach.stride, reach.pad, reach.dilation);
  }
  return key;
}

// The best few by estimate of each algorithm, unless it is far behind.
std::vector<Method> worth_timing(const std::vector<Method>& methods, bool gpu_form) {
  std::map<std::pair<Method::Kind, int>, int> counts;
  std::vector<Method> chosen;
  for (const Method& method : methods) {
    const int most =
        gpu_form ? (method.span == 0 ? 16 : 3) : 2;  // A GPU's estimates are rougher, and its trials quicker.
    if (method.cycles > kHopelessRatio * methods[0].cycles) break;
    if (++counts[{method.kind, method.span}] <= most) chosen.push_back(method);
  }
  return chosen;
}

// In a net that is larger than the device's cache, a layer finds its weights gone from there.
Index bytes_to_evict(const Planner& planner) {
  const Index bytes = constant_bytes(planner.graph());
  const Traits& traits = planner.traits();
  return bytes > traits.cache_bytes ? std::min(2 * traits.cache_bytes, traits.largest_buffer_bytes) : 0;
}

Method fastest(Planner& planner, const Job& job, const std::vector<Method>& methods) {
  if (methods.size() == 1) return methods[0];
  Resources& resources = planner.resources();
  const auto kept = resources.packed;  // The losers' weights are not kept.
  const std::shared_ptr<void> restore(nullptr, [&](void*) { resources.packed = kept; });
  std::vector<double> seconds;
  for (const Method& method : methods) {
    resources.packed = {};
    const std::vector<Call> trial = planner.set_aside([&] { emit_method(planner, job, method); });
    seconds.push_back(time_launches(resources, planner.memory(), trial, bytes_to_evict(planner)));
  }
  return methods[fastest_rank(seconds)];
}

}  // namespace

Method choose_method(Planner& planner, const Job& job) {
  const Resources& resources = planner.resources();
  const std::vector<Method> methods = methods_for(job.conv, resources);
  if (const std::string& preferred = resources.traits.preferred_method; !preferred.empty()) {
    for (const Method& method : methods) {
      if (method.name(job.conv).find(preferred) != std::string::npos) return method;
    }
  }
  const UserCache cache("opencl-tuning");
  const std::string key = key_of(job, resources);
  if (const std::optional<std::string> name = cache.find(key)) {
    for (const Method& method : methods) {
      if (method.name(job.conv) == *name) return method;
    }
  }
  if (!resources.options.tune) return methods[0];
  const Method best = fastest(planner, job, worth_timing(methods, resources.traits.gpu_form));
  cache.store(key, best.name(job.conv));
  return best;
}

}  // namespace netc::opencl
