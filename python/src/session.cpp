#include "netc/session.h"

#include "api/device.h"
#include "api/engine.h"
#include "api/recurrent_state.h"
#include "binding.h"
#include "netc/backward.h"

namespace netc::python {
namespace {

auto profile_rows(const Session& session, const Arrays& inputs, int runs) {
  const auto heed_ctrl_c = [] {
    const HeldGil held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  return rows_of(session.profile(views_of(inputs), runs, heed_ctrl_c), [](const LayerTime& layer) {
    const auto kernels = rows_of(layer.kernels, [](const KernelTime& each) { return std::pair(each.name, each.ms); });
    return std::tuple(layer.name, layer.type, layer.ms, layer.multiply_adds, layer.shape, kernels, layer.fused);
  });
}

auto run_forward(const Session& session, const Arrays& inputs) { return session.run(views_of(inputs)); }

using Buffer = nb::ndarray<float, nb::c_contig, nb::device::cpu>;

// Gives the outputs' shapes.
auto run_into(const Session& session, const Arrays& inputs, const std::vector<Buffer>& buffers) {
  const auto places = rows_of(buffers, [](const Buffer& buffer) { return std::span(buffer.data(), buffer.size()); });
  return rows_of(session.run(views_of(inputs), places), [](const Tensor& output) { return output.shape(); });
}

auto run_backward(const BackwardSession& session, const Arrays& inputs, const Arrays& top_diffs) {
  const Gradients gradients = session.run(views_of(inputs), views_of(top_diffs));
  return std::pair(gradients.outputs, gradients.diffs);
}

}  // namespace

void bind_session(nb::module_& module) {
  nb::class_<SessionOptions>(module, "SessionOptions").def(nb::new_(&session_options));
  nb::class_<RecurrentState>(module, "RecurrentState").def(nb::init<>());
  nb::class_<Session>(module, "Session")
      .def(nb::init<const Model&, const SessionOptions&>(), Released())
      .def_prop_ro("device", &Session::device)
      .def_prop_ro("precision", [](const Session& session) { return precision_name(session.precision()); })
      .def("run", run_forward, Released())
      .def("prepare", &Session::prepare, Released())
      .def("run_into", run_into, Released())
      .def("reset_state", &Session::reset_state)
      .def("share_state", Engine::share_state)
      .def("profile", profile_rows, Released());
  nb::class_<BackwardOptions>(module, "BackwardOptions").def(nb::init<std::vector<std::string>, std::vector<Shape>>());
  nb::class_<BackwardSession>(module, "BackwardSession")
      .def(nb::init<const Model&, const BackwardOptions&, const SessionOptions&>(), Released())
      .def("run", run_backward, Released());
}

}  // namespace netc::python
