# Most units start with the same headers, so those are compiled once. Only g++ lets targets with other options share
# them. The lint builds without, and so still finds a missing include.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_precompile_headers(netc_graph PRIVATE <graph/graph.h>
    <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <mutex> <set> <fmt/format.h> <fmt/ranges.h>)
  set(sharers ${library_names})
  list(REMOVE_ITEM sharers base data executor image graph)  # They cannot see the graph, or are it.
  list(REMOVE_ITEM sharers caffe cpu)  # One has its own, and the other is built for other processors.
  list(TRANSFORM sharers PREPEND netc_)
  foreach(target ${sharers} apps_common)
    target_precompile_headers(${target} REUSE_FROM netc_graph)
  endforeach()
endif()
