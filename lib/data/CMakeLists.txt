netc_library(data PUBLIC netc::base)
