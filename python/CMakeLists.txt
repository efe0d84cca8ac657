find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
# Debian 12 has no nanobind, so it is the interpreter's package.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/netc)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(netc_python NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN netc ${sources})
set_target_properties(netc_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # It is not ours to lint.
target_link_libraries(netc_python PRIVATE netc::caffe netc::dnn netc::jobs netc::optimize netc::toonnx)
target_link_options(netc_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS netc_python LIBRARY DESTINATION netc COMPONENT python EXCLUDE_FROM_ALL)

# netc.caffe makes caffe_pb2 from this, so that it suits whichever protobuf the user has.
file(GLOB schema CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*caffe*.proto)
add_custom_command(OUTPUT ${package}/caffe.desc DEPENDS ${schema}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --include_imports -o${package}/caffe.desc pycaffe.proto)
target_sources(netc_python PRIVATE ${package}/caffe.desc)
install(FILES ${package}/caffe.desc DESTINATION netc COMPONENT python EXCLUDE_FROM_ALL)

# Links complete the package, so that it imports with this build folder on PYTHONPATH.
file(MAKE_DIRECTORY ${package})
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/netc netc/*)
list(REMOVE_ITEM parts __pycache__)
foreach(part ${parts})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/netc/${part} ${package}/${part} SYMBOLIC)
endforeach()

if(NETC_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/python)
  set(cache ${PROJECT_SOURCE_DIR}/.cache/tests)
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};XDG_CACHE_HOME=${cache};POCL_CACHE_DIR=${cache}/pocl")
endif()
