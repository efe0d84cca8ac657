#include <cstdlib>

namespace {

// Keeps the tests, and the programs that they start, out of the user's own cache. All builds share this one, so that
// each OpenCL program is built once. PoCL's part stays in place when a test takes a ScratchCache.
// NOLINTBEGIN(concurrency-mt-unsafe)
[[gnu::constructor]] void use_project_cache() {
  setenv("XDG_CACHE_HOME", NETC_SOURCE_DIR "/.cache/tests", 1);
  setenv("POCL_CACHE_DIR", NETC_SOURCE_DIR "/.cache/tests/pocl", 1);
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);  // Or it compiles each kernel twice.
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace
