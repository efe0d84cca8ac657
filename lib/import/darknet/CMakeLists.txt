find_package(nlohmann_json REQUIRED)
netc_library(darknet COLD PUBLIC netc::importer PRIVATE nlohmann_json::nlohmann_json)
