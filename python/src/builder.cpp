#include <nanobind/stl/variant.h>

#include "binding.h"
#include "netc/net_builder.h"

namespace netc::python {
namespace {

// The parameters are made from all their fields, in order.
void bind_parameters(nb::module_& module) {
  using namespace layers;
  nb::enum_<Random>(module, "Random").value("xavier", Random::kXavier).value("msra", Random::kMsra);
  nb::enum_<PadMode>(module, "PadMode")
      .value("constant", PadMode::kConstant)
      .value("reflect", PadMode::kReflect)
      .value("edge", PadMode::kEdge);
  nb::enum_<ChannelOrder>(module, "ChannelOrder").value("NCHW", ChannelOrder::kNchw).value("NHWC", ChannelOrder::kNhwc);
  nb::class_<layers::Convolution>(module, "Convolution")
      .def(nb::init<Index, Shape, Shape, Shape, Shape, Index, bool, Init, Init>());
  nb::class_<FullyConnected>(module, "FullyConnected").def(nb::init<Index, Init, Init>());
  nb::class_<Pooling>(module, "Pooling").def(nb::init<Shape, Shape, Shape, bool>());
  nb::class_<Lrn>(module, "Lrn").def(nb::init<Index, float, float, float>());
  nb::class_<Normalization>(module, "Normalization").def(nb::init<float, Init, Init>());
  nb::class_<StoredStatistics>(module, "StoredStatistics").def(nb::init<Init, Init>());
  nb::class_<Padding>(module, "Padding").def(nb::init<Shape, Shape, PadMode, float>());
}

}  // namespace

// These keep the GIL, as it is all that guards a builder from other threads.
void bind_builder(nb::module_& module) {
  bind_parameters(module);
  const auto any = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<NetBuilder>(module, "NetBuilder")
      .def(nb::init<std::string, ChannelOrder, std::uint64_t>())
      .def("input", &NetBuilder::input)
      .def("shape", &NetBuilder::shape)
      .def("convolution", &NetBuilder::convolution)
      .def("fully_connected", &NetBuilder::fully_connected)
      .def("max_pool", &NetBuilder::max_pool)
      .def("max_pool_with_indices", &NetBuilder::max_pool_with_indices)
      .def("average_pool", &NetBuilder::average_pool)
      .def("lrn", &NetBuilder::lrn)
      .def("batch_norm", &NetBuilder::batch_norm, any, optional, any, any)
      .def("group_norm", &NetBuilder::group_norm)
      .def("instance_norm", &NetBuilder::instance_norm)
      .def("relu", &NetBuilder::relu)
      .def("prelu", &NetBuilder::prelu)
      .def("dropout", &NetBuilder::dropout)
      .def("softmax", &NetBuilder::softmax, any, optional, any)
      .def("concat", &NetBuilder::concat, any, optional, any)
      .def("sum", &NetBuilder::sum)
      .def("transpose", &NetBuilder::transpose)
      .def("pad", &NetBuilder::pad)
      .def("accuracy", &NetBuilder::accuracy)
      .def("build", [](const NetBuilder& net, const nb::dict& keywords) { return net.build(model_options(keywords)); });
}

}  // namespace netc::python
