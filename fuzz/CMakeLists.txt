# Each fuzz_*.cpp is one libFuzzer program. scripts/fuzz builds and runs them.
add_library(fuzz_support STATIC exercise.cpp mutation.cpp)
target_compile_definitions(fuzz_support PUBLIC NETC_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_link_libraries(fuzz_support PUBLIC netc::cpu netc::formats netc::json netc::passes netc::image netc::runtime)

file(GLOB sources CONFIGURE_DEPENDS fuzz_*.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
