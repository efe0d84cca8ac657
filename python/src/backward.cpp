#include "netc/backward.h"

#include "binding.h"

namespace netc::python {
namespace {

void open_backward(BackwardSession* session, const Model& model, const std::vector<std::string>& top_diffs,
                   const std::vector<Shape>& shapes, const std::string& device, int threads,
                   const std::string& precision, bool tune) {
  new (session) BackwardSession(model, {top_diffs, shapes}, session_options(device, threads, precision, tune));
}

auto run_backward(const BackwardSession& session, const Arrays& inputs, const Arrays& top_diffs) {
  const ReleasedGil released;
  const Gradients gradients = session.run(views_of(inputs), views_of(top_diffs));
  return std::pair(gradients.outputs, gradients.diffs);
}

}  // namespace

void bind_backward(nb::module_& module) {
  nb::class_<BackwardSession>(module, "BackwardSession")
      .def("__init__", open_backward, nb::call_guard<ReleasedGil>())
      .def("run", run_backward);
}

}  // namespace netc::python
