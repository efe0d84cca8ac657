netc_library(passes PUBLIC netc::graph PRIVATE netc::reference)
