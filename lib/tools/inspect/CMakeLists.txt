find_package(nlohmann_json REQUIRED)
netc_library(inspect COLD PUBLIC netc::api PRIVATE nlohmann_json::nlohmann_json)
