find_package(hwy REQUIRED)
find_package(Threads REQUIRED)
# Debian's CMake package for cpuinfo names files that do not exist.
find_library(CPUINFO_LIBRARY cpuinfo REQUIRED)
find_path(CPUINFO_INCLUDE_DIR cpuinfo.h REQUIRED)
netc_library(executor PUBLIC netc::base PRIVATE hwy::hwy ${CPUINFO_LIBRARY} Threads::Threads)
target_include_directories(netc_executor SYSTEM PRIVATE ${CPUINFO_INCLUDE_DIR})
