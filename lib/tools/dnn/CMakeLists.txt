find_package(nlohmann_json REQUIRED)
netc_library(dnn PUBLIC netc::api PRIVATE netc::inspect nlohmann_json::nlohmann_json)
