#include "cpu/core_count.h"

#include <cpuinfo.h>
#include <sched.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>
#include <string>
#include <thread>

namespace netc {
namespace {

int cores_in_affinity() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return static_cast<int>(std::thread::hardware_concurrency());
  if (!cpuinfo_initialize()) return CPU_COUNT(&allowed);
  std::set<const cpuinfo_core*> cores;
  for (const cpuinfo_processor& processor : std::span(cpuinfo_get_processors(), cpuinfo_get_processors_count())) {
    if (CPU_ISSET(processor.linux_id, &allowed)) cores.insert(processor.core);
  }
  return static_cast<int>(cores.size());
}

// The tightest quota of the process's control group and those above it.
int cores_in_quota() {
  namespace fs = std::filesystem;
  int cores = INT_MAX;
  const auto limit = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;  // "max" and -1 mean none.
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      cores = std::min(cores, static_cast<int>(std::ceil(quota / period)));
    }
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":cpu,") == std::string::npos && line.find(":cpu:") == std::string::npos) continue;
    for (fs::path group = line.substr(line.find(':', line.find(':') + 1) + 1);; group = group.parent_path()) {
      const fs::path folder = (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu") / group.relative_path();
      std::ifstream quota(folder / (unified ? "cpu.max" : "cpu.cfs_quota_us"));
      std::ifstream period(folder / "cpu.cfs_period_us");
      limit(quota, unified ? quota : period);
      if (!group.has_relative_path()) break;
    }
  }
  return cores;
}

}  // namespace

int usable_cores() { return std::max(1, std::min(cores_in_affinity(), cores_in_quota())); }

}  // namespace netc
