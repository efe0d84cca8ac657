find_package(nlohmann_json REQUIRED)
netc_library(benchmark COLD PUBLIC netc::api PRIVATE netc::gradient netc::reference nlohmann_json::nlohmann_json)
