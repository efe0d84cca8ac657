find_package(nlohmann_json REQUIRED)
netc_library(api PUBLIC netc::caffe netc::format netc::image netc::passes netc::runtime
  PRIVATE netc::cpu netc::gradient netc::opencl netc::reference nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NETC_VERSION="${PROJECT_VERSION}")
