netc_library(importer COLD PUBLIC netc::format PRIVATE netc::protobuf)
