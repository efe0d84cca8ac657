# libnetc.so: the objects of every folder of lib/, behind the headers in include/. Until 1.0, each minor version has a
# soname of its own.
add_library(netc_shared SHARED)
foreach(name ${library_names})
  target_sources(netc_shared PRIVATE $<TARGET_OBJECTS:netc_${name}>)
  target_link_libraries(netc_shared PRIVATE netc::${name})
endforeach()
target_include_directories(netc_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(netc_shared INTERFACE cxx_std_20)

set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(netc_shared PRIVATE LINKER:--version-script=${exports}
  LINKER:-z,nodelete)  # The pool's threads outlive a dlclose.
set_target_properties(netc_shared PROPERTIES OUTPUT_NAME netc LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${exports})

# The same for programs that include only netc/dnn.h, and keep their own standard.
add_library(netc_for_opencv INTERFACE)
target_link_libraries(netc_for_opencv INTERFACE $<LINK_ONLY:netc_shared>)
target_include_directories(netc_for_opencv INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
