netc_library(api PUBLIC netc::formats netc::image netc::json netc::passes netc::runtime
  PRIVATE netc::builder netc::cpu netc::gradient netc::opencl netc::reference)
