find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tinyxml2 REQUIRED)

add_compile_options($<$<CONFIG:Release>:-O1>)  # Nothing here is hot, and the header-only libraries compile much faster so.

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(apps_common STATIC ${sources})
target_include_directories(apps_common PUBLIC .)
target_link_libraries(apps_common PUBLIC netc::api CLI11::CLI11 nlohmann_json::nlohmann_json)

foreach(program netc netrun)
  file(GLOB sources CONFIGURE_DEPENDS ${program}/*.cpp)
  add_executable(${program} ${sources})
  target_link_libraries(${program} PRIVATE apps_common)
endforeach()
target_link_libraries(netc PRIVATE netc::convert netc::inspect netc::optimize netc::toonnx tinyxml2::tinyxml2)
target_link_libraries(netrun PRIVATE netc::benchmark netc::compare netc::inference netc::jobs netc::verify)
netc_quick_start(netrun)
