find_package(nlohmann_json REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
# It builds on netc, not the other way round, so that a program that only runs models never loads ONNX's library.
netc_library(onnx PUBLIC netc::netc PRIVATE netc::reference nlohmann_json::nlohmann_json onnx_proto)
target_compile_options(netc_onnx PRIVATE -O1)  # The weights pass through untouched, and nothing else is hot.
target_precompile_headers(netc_onnx PRIVATE <algorithm> <functional> <map> <variant> <fmt/core.h>)
