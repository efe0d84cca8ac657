find_package(nlohmann_json REQUIRED)

file(GLOB schema CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/caffe*.proto)
protobuf_generate_cpp(schema_sources schema_headers ${schema})
add_library(netc_caffe_schema STATIC ${schema_sources})
target_include_directories(netc_caffe_schema SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(netc_caffe_schema PUBLIC netc::protobuf)

netc_library(caffe PUBLIC netc::importer nlohmann_json::nlohmann_json PRIVATE netc_caffe_schema)
# Nearly every file needs the schema's 45,000 generated lines.
target_precompile_headers(netc_caffe PRIVATE <caffe.pb.h>)
