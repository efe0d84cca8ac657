netc_library(convert COLD PUBLIC netc::api)
