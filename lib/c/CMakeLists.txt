netc_library(c PUBLIC netc::netc)
