#include "executor/topology.h"

#include <cpuinfo.h>
#include <sched.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <thread>

#include "base/control_groups.h"

namespace netc {
namespace {

cpu_set_t affinity() {
  cpu_set_t allowed{};
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return allowed;
  // The machine has more processors than a mask can hold.
  for (unsigned i = std::max(std::thread::hardware_concurrency(), 1U); i > 0; --i) CPU_SET(i - 1, &allowed);
  return allowed;
}

int cores_in_affinity() {
  if (!cpuinfo_initialize()) return allowed_processors();
  const cpu_set_t allowed = affinity();
  std::set<const cpuinfo_core*> cores;
  for (const cpuinfo_processor& processor : std::span(cpuinfo_get_processors(), cpuinfo_get_processors_count())) {
    if (CPU_ISSET(processor.linux_id, &allowed)) cores.insert(processor.core);
  }
  return static_cast<int>(cores.size());
}

// The tightest quota of the process's control group and those above it.
int cores_in_quota() {
  int cores = INT_MAX;
  const auto limit = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;  // "max" and -1 mean none.
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
    }
  };
  for (const std::filesystem::path& group : control_groups("cpu")) {
    std::ifstream both(group / "cpu.max");
    limit(both, both);
    std::ifstream quota(group / "cpu.cfs_quota_us");
    std::ifstream period(group / "cpu.cfs_period_us");
    limit(quota, period);
  }
  return cores;
}

}  // namespace

int allowed_processors() {
  const cpu_set_t allowed = affinity();
  return CPU_COUNT(&allowed);
}

int cores_sharing_cache() {
  const cpuinfo_cache* cache = cpuinfo_initialize() ? cpuinfo_get_l3_cache(0) : nullptr;
  if (cache == nullptr) return INT_MAX;
  return static_cast<int>(cache->processor_count /
                          cpuinfo_get_processor(cache->processor_start)->core->processor_count);
}

int usable_cores() { return std::max(1, std::min(cores_in_affinity(), cores_in_quota())); }

}  // namespace netc
