netc_library(formats COLD PUBLIC netc::importer PRIVATE netc::caffe netc::darknet netc::dnnmark netc::onnx_import netc::stored)
