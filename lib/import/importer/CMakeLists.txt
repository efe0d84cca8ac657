netc_library(importer COLD PUBLIC netc::format)
