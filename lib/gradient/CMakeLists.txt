netc_library(gradient PUBLIC netc::graph)
