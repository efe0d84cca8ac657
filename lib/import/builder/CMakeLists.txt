find_package(nlohmann_json REQUIRED)
netc_library(builder COLD PUBLIC netc::stored PRIVATE nlohmann_json::nlohmann_json)
