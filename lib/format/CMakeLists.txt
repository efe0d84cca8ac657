netc_library(format PUBLIC netc::data netc::graph PRIVATE netc::executor netc::protobuf)
protobuf_generate_cpp(generated_source generated_header ${PROJECT_SOURCE_DIR}/proto/netc.proto)
target_sources(netc_format PRIVATE ${generated_source} ${generated_header})
target_include_directories(netc_format SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
