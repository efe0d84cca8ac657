# Catch2 2 is one header and 3 is a library; support/catch.h hides the difference.
find_package(Catch2 REQUIRED)
include(Catch)

# Each folder tests the folder of lib/ with its name, and support/ holds what they share.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /dnn/program.cpp$)
add_executable(netc_tests ${sources})
target_include_directories(netc_tests PRIVATE .)
target_compile_definitions(netc_tests PRIVATE NETC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(netc_tests PRIVATE -O0)  # The tests only call the libraries, and compile much faster so.
target_precompile_headers(netc_tests PRIVATE support/catch.h)
set_target_properties(netc_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(netc_tests PRIVATE Catch2::Catch2WithMain)
foreach(name ${library_names})
  target_link_libraries(netc_tests PRIVATE netc::${name})
endforeach()
catch_discover_tests(netc_tests)

# support/ writes pictures of every kind.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
target_link_libraries(netc_tests PRIVATE JPEG::JPEG PNG::PNG)

# apps/ runs the built programs.
find_package(nlohmann_json REQUIRED)
find_package(tinyxml2 REQUIRED)
target_link_libraries(netc_tests PRIVATE nlohmann_json::nlohmann_json tinyxml2::tinyxml2)
target_compile_definitions(netc_tests PRIVATE NETC_PROGRAMS="$<TARGET_FILE_DIR:netc>")
add_dependencies(netc_tests netc netrun)

# Oclgrind must be the first library that a program loads, and so must a sanitizer's.
find_program(OCLGRIND oclgrind)
if(OCLGRIND AND NOT NETC_SANITIZERS)
  set_source_files_properties(opencl/oclgrind_test.cpp PROPERTIES COMPILE_DEFINITIONS NETC_OCLGRIND="${OCLGRIND}"
    SKIP_PRECOMPILE_HEADERS ON)
endif()

# api/ has the tests of the public API. These use it through libnetc.so, as a user's program does.
enable_language(C)
add_dependencies(netc_tests netc_shared)
set_source_files_properties(api/exports_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_DEFINITIONS NETC_SHARED_LIBRARY="$<TARGET_FILE:netc_shared>")
add_executable(netc_c_test api/c_test.c)
target_compile_options(netc_c_test PRIVATE -std=c99 -pedantic-errors)
target_link_libraries(netc_c_test PRIVATE netc_shared)
set_target_properties(netc_c_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME c_api COMMAND netc_c_test ${PROJECT_VERSION} ${CMAKE_CURRENT_BINARY_DIR}/c_test.netc
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/models)
if(private_libraries AND NOT NETC_SANITIZERS)
  add_test(NAME beside_another_protobuf WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/models
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/api/other_protobuf.sh ${NETC_SHARED_protobuf} ${NETC_SHARED_onnx_proto}
      $<TARGET_FILE:netc_c_test> ${PROJECT_VERSION} ${CMAKE_CURRENT_BINARY_DIR}/other_protobuf.netc)
endif()
include(examples.cmake)

# The Python tests make its nets, and run it. Debian has OpenCV's CMake package only with all of its modules.
if(NETC_PYTHON)
  find_path(OPENCV_HEADERS opencv2/dnn.hpp PATH_SUFFIXES opencv4 REQUIRED)
  add_executable(netc_dnn_program dnn/program.cpp)
  target_include_directories(netc_dnn_program PRIVATE .)
  target_include_directories(netc_dnn_program SYSTEM PRIVATE ${OPENCV_HEADERS})
  target_compile_options(netc_dnn_program PRIVATE -O0 -pedantic-errors)
  target_link_libraries(netc_dnn_program PRIVATE netc_for_opencv opencv_core opencv_dnn)
  set_target_properties(netc_dnn_program PROPERTIES CXX_STANDARD 11 RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

if(NETC_SANITIZERS STREQUAL thread)
  add_executable(netc_thread_test api/threads_test.cpp)
  target_include_directories(netc_thread_test PRIVATE .)
  target_link_libraries(netc_thread_test PRIVATE netc::api Catch2::Catch2WithMain)
  add_test(NAME sanitized_threads COMMAND netc_thread_test [threads])
endif()
