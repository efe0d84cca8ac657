netc_library(benchmark COLD PUBLIC netc::api PRIVATE netc::gradient netc::reference)
