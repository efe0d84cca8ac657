netc_library(planning PUBLIC netc::runtime PRIVATE netc::reference)
