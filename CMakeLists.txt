cmake_minimum_required(VERSION 3.22)
project(netc VERSION 0.1.0 LANGUAGES CXX)

option(NETC_TESTS "Build the tests" ON)
set(NETC_SANITIZERS "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Contraction would make folded weights, and so .netc files, differ between processors.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(NETC_SANITIZERS)
  add_compile_options(-fsanitize=${NETC_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${NETC_SANITIZERS})
endif()

include(cmake/library.cmake)

file(GLOB libraries CONFIGURE_DEPENDS lib/*/CMakeLists.txt)
foreach(library ${libraries})
  cmake_path(GET library PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(apps)

if(NETC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
