# Makes the current folder of lib/ the target netc::<name>, from every source file below it.
# Its headers are reached as "<name>/..." through a link that only its dependents have on their
# include path, so an include that points the wrong way does not compile.
# A COLD one has no hot loop, and compiles much faster for being optimised less.
function(netc_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg COLD "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(netc_${name} STATIC ${sources})
  add_library(netc::${name} ALIAS netc_${name})
  set_property(GLOBAL APPEND PROPERTY NETC_LIBRARIES ${name})
  if(arg_COLD)
    target_compile_options(netc_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  set(include_root ${CMAKE_CURRENT_BINARY_DIR}/include)
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(netc_${name} PUBLIC ${include_root})
  target_link_libraries(netc_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()
