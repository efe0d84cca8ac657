# Two versions of protobuf in one process take each other's symbols, and crash. Debian's static one cannot go into a
# shared library. So libnetc.so gets its own copies of protobuf and of ONNX's classes, and all three have other names for
# those symbols. Protobuf 22 and later would need all of Abseil too, and are linked as they are.
if(Protobuf_VERSION VERSION_GREATER_EQUAL 4)
  return()
endif()

# No table changes: each name keeps its length, and its GNU hash, to which one more in a letter is 33 more in the next.
set(rename ${CMAKE_COMMAND} -E env LC_ALL=C sed -E
  -e "s/6google8protobuf/6gpNgle8protobuf/g" -e "s/google_2fprotobuf/gpNgle_2fprotobuf/g"
  -e "s/(N|NK)4onnx/\\14pMnx/g" -e "s/onnx_2fonnx/pMnx_2fonnx/g"
  -e "s/libprotobuf\\.so/libnetc_pbf.so/g" -e "s/libonnx_proto\\.so/libnetc_onnxp.so/g")

add_custom_command(TARGET netc_shared POST_BUILD VERBATIM COMMAND ${rename} -i $<TARGET_FILE:netc_shared>)
set_property(TARGET netc_shared APPEND PROPERTY BUILD_RPATH $ORIGIN)
set_property(TARGET netc_shared APPEND PROPERTY INSTALL_RPATH $ORIGIN)

foreach(pair "protobuf;netc_pbf" "onnx_proto;netc_onnxp")
  list(POP_FRONT pair theirs ours)
  find_library(NETC_SHARED_${theirs} ${theirs} REQUIRED)
  file(REAL_PATH ${NETC_SHARED_${theirs}} original)
  string(REGEX MATCH "\\.so\\.[0-9]+" suffix ${original})
  set(copy ${PROJECT_BINARY_DIR}/lib/lib${ours}${suffix})
  add_custom_command(OUTPUT ${copy} DEPENDS ${original} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${original} ${copy} COMMAND ${rename} -i ${copy})
  target_sources(netc_shared PRIVATE ${copy})
  list(APPEND private_libraries ${copy})
endforeach()
