add_executable(netc_scaling EXCLUDE_FROM_ALL scaling.cpp)
target_link_libraries(netc_scaling PRIVATE netc::api netc::cpu)
