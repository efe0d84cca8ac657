netc_library(dnnmark COLD PUBLIC netc::caffe PRIVATE netc_caffe_schema)
