netc_library(netc PUBLIC netc::caffe netc::format netc::passes netc::runtime PRIVATE netc::cpu netc::data)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS NETC_VERSION="${PROJECT_VERSION}")
