netc_library(compare PUBLIC netc::api PRIVATE netc::inference netc::jobs netc::verify netc::reference)
