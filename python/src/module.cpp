#include "binding.h"
#include "netc/version.h"

// The package's private half. python/netc/_core.pyi declares it.
NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace netc::python;
  nb::set_leak_warnings(false);  // A daemon thread may hold a model to the end.
  module.attr("version") = std::string(netc::version());
  bind_errors();
  bind_model(module);
  bind_session(module);
  bind_caffe_parts(module);
  bind_dnn(module);
  bind_optimize(module);
  bind_pictures(module);
  bind_builder(module);
  bind_folder(module);
}
