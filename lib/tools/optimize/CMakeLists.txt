find_package(Eigen3 REQUIRED NO_MODULE)
# It builds on netc, so that a program that only runs models holds none of it.
netc_library(optimize PUBLIC netc::compare PRIVATE netc::cpu netc::reference Eigen3::Eigen)
# Only this file reads Eigen, whose templates are slow to compile, and several times slower under the sanitizers.
set_source_files_properties(decompositions.cpp PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;$<$<CONFIG:Debug>:-O1>"
  COMPILE_DEFINITIONS "EIGEN_NO_DEBUG;EIGEN_MPL2_ONLY")
