find_package(nlohmann_json REQUIRED)
netc_library(jobs PUBLIC netc::api PRIVATE nlohmann_json::nlohmann_json)
