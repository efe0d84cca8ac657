find_package(nlohmann_json REQUIRED)
netc_library(onnx_import COLD PUBLIC netc::importer PRIVATE netc::passes netc::reference nlohmann_json::nlohmann_json)
