find_package(fmt REQUIRED)
netc_library(base PUBLIC fmt::fmt)
target_include_directories(netc_base PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NETC_VERSION="${PROJECT_VERSION}")

# On x86, xxHash's library can choose AVX2 or AVX-512 at run time. Elsewhere its header is as fast.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES xxhash)
check_cxx_symbol_exists(XXH3_64bits_dispatch xxh_x86dispatch.h NETC_XXHASH_DISPATCH)
if(NETC_XXHASH_DISPATCH)
  target_link_libraries(netc_base PRIVATE xxhash)
  set_source_files_properties(hash.cpp PROPERTIES COMPILE_DEFINITIONS NETC_XXHASH_DISPATCH)
endif()
