# Most of a source file's time, in the compiler and in clang-tidy, goes on the headers that its neighbours read too.
# netc_join_sources(FOLDER) makes each folder's files one unit, for all targets at and below FOLDER. So the private
# names of one folder's files must differ.
function(netc_join_sources folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources EXCLUDE REGEX TARGET_OBJECTS)
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
      cmake_path(GET source PARENT_PATH parent)
      cmake_path(GET parent FILENAME group)
      if(NOT is_generated AND NOT group STREQUAL simd)  # Highway's files include themselves.
        set_property(SOURCE ${source} DIRECTORY ${folder} PROPERTY UNITY_GROUP ${group})
      endif()
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    netc_join_sources(${child})
  endforeach()
endfunction()
