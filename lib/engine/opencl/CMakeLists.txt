find_package(OpenCL REQUIRED)
netc_library(opencl PUBLIC netc::planning PRIVATE netc::passes netc::reference OpenCL::OpenCL)

# Vectorises the loops that rearrange weights.
set_source_files_properties(planning/weights.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)

file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/*.cl)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
set(script ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
add_custom_command(OUTPUT ${embedded} DEPENDS ${kernels} ${script} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${kernels}" -DOUTPUT=${embedded} -P ${script})
target_sources(netc_opencl PRIVATE ${embedded})
