find_package(ONNX REQUIRED)
set(protos onnx_proto)
if(TARGET ONNX::onnx_proto)  # Its name in newer releases, such as Debian 13's.
  set(protos ONNX::onnx_proto)
endif()
# It builds on netc, not the other way round, so that a program that only runs models never loads ONNX's library.
netc_library(onnx COLD PUBLIC netc::api netc::convert PRIVATE netc::verify netc::reference ${protos})
target_precompile_headers(netc_onnx PRIVATE <algorithm> <functional> <map> <variant> <fmt/core.h>)
