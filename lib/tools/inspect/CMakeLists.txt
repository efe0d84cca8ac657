find_package(nlohmann_json REQUIRED)
netc_library(inspect COLD PUBLIC netc::api netc::dot PRIVATE nlohmann_json::nlohmann_json)
