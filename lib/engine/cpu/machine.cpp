#include "cpu/machine.h"

#include <unistd.h>

#include "executor/topology.h"

namespace netc::cpu {

Machine current_machine() {
  const auto cache_bytes = [](int level, Index usual) {
    const Index reported = sysconf(level);  // 0 on most Arm machines.
    return reported > 0 ? reported : usual;
  };
  Machine machine{simd::current_target(), cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                  cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)};
  machine.processors = allowed_processors();
  return machine;
}

}  // namespace netc::cpu
