netc_library(api PUBLIC netc::formats netc::image netc::passes netc::runtime
  PRIVATE netc::builder netc::cpu netc::gradient netc::opencl netc::reference netc::json)
