netc_library(dot COLD PUBLIC netc::graph)
