# Apart from netc::api, so that a program that only runs models never loads ONNX's library.
netc_library(toonnx COLD PUBLIC netc::convert netc::onnx PRIVATE netc::verify netc::reference)
