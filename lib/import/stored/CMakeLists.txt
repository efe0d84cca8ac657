netc_library(stored PUBLIC netc::importer PRIVATE netc::caffe)
