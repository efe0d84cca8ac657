#include "netc/session.h"

#include "api/engine.h"
#include "api/recurrent_state.h"
#include "binding.h"

namespace netc::python {
namespace {

void open_session(Session* session, const Model& model, const std::string& device, int threads,
                  const std::string& precision, bool tune) {
  const ReleasedGil released;
  new (session) Session(model, session_options(device, threads, precision, tune));
}

std::vector<Tensor> run_session(const Session& session, const Arrays& inputs) {
  const ReleasedGil released;
  return session.run(views_of(inputs));
}

std::vector<LayerTime> profile_layers(const Session& session, const Arrays& inputs, int runs) {
  const ReleasedGil released;
  return session.profile(views_of(inputs), runs, [] {  // So that Ctrl-C ends it.
    const HeldGil held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

nb::list profile_rows(const Session& session, const Arrays& inputs, int runs) {
  nb::list rows;
  for (const LayerTime& layer : profile_layers(session, inputs, runs)) {
    nb::list kernels;
    for (const KernelTime& kernel : layer.kernels) kernels.append(nb::make_tuple(kernel.name, kernel.ms));
    rows.append(
        nb::make_tuple(layer.name, layer.type, layer.ms, layer.multiply_adds, layer.shape, kernels, layer.fused));
  }
  return rows;
}

}  // namespace

void bind_session(nb::module_& module) {
  nb::class_<RecurrentState>(module, "RecurrentState").def(nb::init<>());
  nb::class_<Session>(module, "Session")
      .def("__init__", open_session)
      .def_prop_ro("device", &Session::device)
      .def("run", run_session)
      .def("reset_state", &Session::reset_state)
      .def("share_state", Engine::share_state)
      .def("profile", profile_rows);
}

}  // namespace netc::python
