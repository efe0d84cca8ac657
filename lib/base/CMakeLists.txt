find_package(fmt REQUIRED)
netc_library(base PUBLIC fmt::fmt)
