find_package(nlohmann_json REQUIRED)
netc_library(json COLD PUBLIC netc::graph PRIVATE nlohmann_json::nlohmann_json)
