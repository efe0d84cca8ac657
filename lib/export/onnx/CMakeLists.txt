find_package(ONNX REQUIRED)
set(protos onnx_proto)
if(TARGET ONNX::onnx_proto)  # Its name in newer releases, such as Debian 13's.
  set(protos ONNX::onnx_proto)
endif()
netc_library(onnx COLD PUBLIC netc::graph PRIVATE netc::passes netc::reference ${protos})
