netc_library(inference PUBLIC netc::api)
