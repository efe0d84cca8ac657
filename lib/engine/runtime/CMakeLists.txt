netc_library(runtime PUBLIC netc::graph PRIVATE netc::passes netc::reference)
