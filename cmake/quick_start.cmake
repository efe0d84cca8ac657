# Loading shared libraries takes longer than running a small net. netc_quick_start(PROGRAM) spares a program the
# slowest to load, and adds apps/quick_start. Other targets, shared libraries among them,
# link them as usual.

# The libraries link netc::protobuf, which becomes the static archive in such a program. That of protobuf 22 and later
# would need all of Abseil.
find_package(ZLIB)
cmake_path(REPLACE_FILENAME Protobuf_LIBRARY libprotobuf.a OUTPUT_VARIABLE protobuf_archive)
add_library(netc_protobuf INTERFACE)
add_library(netc::protobuf ALIAS netc_protobuf)
if(EXISTS ${protobuf_archive} AND Protobuf_VERSION VERSION_LESS 4 AND ZLIB_FOUND)
  set(quick $<BOOL:$<TARGET_PROPERTY:NETC_QUICK_START>>)
  target_link_libraries(netc_protobuf INTERFACE $<${quick}:${protobuf_archive}> $<${quick}:ZLIB::ZLIB>)
endif()
target_link_libraries(netc_protobuf INTERFACE protobuf::libprotobuf)

# netc_quick_library(NAME SHARED [NEEDS...]) makes netc::NAME, which is that library's static archive in such a
# program. NEEDS are the libraries that the archive calls.
function(netc_quick_library name shared)
  cmake_path(REPLACE_EXTENSION shared LAST_ONLY .a OUTPUT_VARIABLE archive)
  add_library(netc_${name} INTERFACE)
  add_library(netc::${name} ALIAS netc_${name})
  if(NOT EXISTS ${archive})
    target_link_libraries(netc_${name} INTERFACE ${shared})
    return()
  endif()
  add_library(netc_${name}_archive STATIC IMPORTED GLOBAL)
  set_target_properties(netc_${name}_archive PROPERTIES IMPORTED_LOCATION ${archive} INTERFACE_LINK_LIBRARIES "${ARGN}")
  set(quick $<BOOL:$<TARGET_PROPERTY:NETC_QUICK_START>>)
  target_link_libraries(netc_${name} INTERFACE $<IF:${quick},netc_${name}_archive,${shared}>)
endfunction()

function(netc_quick_start program)
  set_target_properties(${program} PROPERTIES NETC_QUICK_START ON)
  target_link_options(${program} PRIVATE LINKER:--as-needed)
  find_package(fmt REQUIRED)
  if(fmt_VERSION MATCHES "^9\\." AND Protobuf_VERSION VERSION_LESS 4 AND EXISTS ${protobuf_archive} AND NOT NETC_SANITIZERS)
    target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)  # No other library in C++ is left.
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/quick_start/*.cpp)
  target_sources(${program} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
endfunction()
