find_package(nlohmann_json REQUIRED)
netc_library(netc PUBLIC netc::caffe netc::format netc::passes netc::picture netc::runtime PRIVATE netc::gradient netc::reference netc::cpu netc::opencl nlohmann_json::nlohmann_json)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NETC_VERSION="${PROJECT_VERSION}")
