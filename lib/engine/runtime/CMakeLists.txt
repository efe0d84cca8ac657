netc_library(runtime PUBLIC netc::executor netc::graph PRIVATE netc::passes netc::reference)
