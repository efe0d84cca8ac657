# Most units start with the same headers, so those are compiled once. The lint builds without, and so still finds a
# missing include. clang takes them only with the same options, as in the sanitized builds.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU OR NETC_SANITIZERS)
  target_precompile_headers(netc_graph PRIVATE <graph/graph.h>
    <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <mutex> <set> <fmt/format.h> <fmt/ranges.h>)
  set(sharers ${library_names})
  list(REMOVE_ITEM sharers base data executor image graph)  # They cannot see the graph, or are it.
  list(REMOVE_ITEM sharers caffe cpu optimize reference)  # They have headers or options of their own.
  list(TRANSFORM sharers PREPEND netc_)
  foreach(target ${sharers} apps_common)
    target_precompile_headers(${target} REUSE_FROM netc_graph)
  endforeach()
endif()
