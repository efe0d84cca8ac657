# Loading shared libraries takes longer than running a small net. netc_quick_start(PROGRAM) spares a program the two
# slowest to load, and adds apps/quick_start. Other targets, shared libraries among them,
# link both as usual.

# The libraries link netc::protobuf, which becomes the static archive in such a program. That of protobuf 22 and later
# would need all of Abseil.
find_package(Protobuf REQUIRED)
find_package(ZLIB)
cmake_path(REPLACE_FILENAME Protobuf_LIBRARY libprotobuf.a OUTPUT_VARIABLE protobuf_archive)
add_library(netc_protobuf INTERFACE)
add_library(netc::protobuf ALIAS netc_protobuf)
if(EXISTS ${protobuf_archive} AND Protobuf_VERSION VERSION_LESS 4 AND ZLIB_FOUND)
  set(quick $<BOOL:$<TARGET_PROPERTY:NETC_QUICK_START>>)
  target_link_libraries(netc_protobuf INTERFACE $<${quick}:${protobuf_archive}> $<${quick}:ZLIB::ZLIB>)
endif()
target_link_libraries(netc_protobuf INTERFACE protobuf::libprotobuf)

function(netc_quick_start program)
  set_target_properties(${program} PROPERTIES NETC_QUICK_START ON)
  target_link_options(${program} PRIVATE LINKER:--as-needed)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/apps/quick_start/*.cpp)
  target_sources(${program} PRIVATE ${sources})
endfunction()
