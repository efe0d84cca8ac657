netc_library(reference PUBLIC netc::graph)
target_compile_options(netc_reference PRIVATE $<$<CONFIG:Release>:-O3>)  # Vectorises the plain loops.
