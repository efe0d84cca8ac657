netc_library(graph PUBLIC netc::base)
