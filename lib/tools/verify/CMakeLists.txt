netc_library(verify COLD PUBLIC netc::api PRIVATE netc::reference)
