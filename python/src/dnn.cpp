#include "binding.h"
#include "dnn/arrays.h"
#include "dnn/registry.h"
#include "importer/importer.h"

namespace netc::python {
namespace {

using dnn_core::Array;
using dnn_core::Net;
using dnn_core::Run;

// The arrays must outlive the results.
std::vector<Array> core_views_of(const Arrays& arrays) {
  return rows_of(arrays, [](const std::optional<Floats>& array) {
    if (!array) return Array();
    return Array{view_of(*array).shape(), {std::shared_ptr<void>(), array->data()}};
  });
}

auto forward_net(const Net& net, const std::vector<std::string>& names, bool all_tops, const Arrays& inputs, int target,
                 bool fuse, bool winograd, bool heads_suppress, int threads) {
  Run run = net.forward(names, all_tops, core_views_of(inputs), {target, fuse, winograd, heads_suppress, threads});
  std::vector<Tensor> outputs = rows_of(std::exchange(run.outputs, {}), dnn_core::to_tensor);
  std::vector<std::string> notes = std::exchange(run.notes, {});
  return std::tuple(std::move(outputs), std::move(notes), std::move(run));
}

auto size_rows(const Net& net, const std::vector<Shape>& inputs) {
  return rows_of(net.sizes(inputs),
                 [](const auto& layer) { return std::tuple(layer.bottoms, layer.tops, layer.flops); });
}

std::vector<int> suppress_boxes(const nb::ndarray<const double, nb::shape<-1, 4>, nb::c_contig>& rows,
                                const Floats& scores, float least_score, float most_overlap, float eta, int top_k) {
  std::vector<dnn_core::Box> boxes(rows.shape(0));
  for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = {rows(i, 0), rows(i, 1), rows(i, 2), rows(i, 3)};
  return dnn_core::suppress(boxes, {scores.data(), scores.data() + scores.size()},
                            {least_score, most_overlap, eta, top_k});
}

auto found_rows(const Arrays& outputs, const std::string& last_layer, int width, int height, float least_score,
                float most_overlap, bool across_classes) {
  const dnn_core::Search search{last_layer, width, height, least_score, most_overlap, across_classes};
  return rows_of(dnn_core::find_boxes(core_views_of(outputs), search), [](const dnn_core::Found& found) {
    const auto [left, top, across, down] = found.box;
    return std::tuple(found.label, found.score, std::tuple(left, top, across, down));
  });
}

}  // namespace

void bind_dnn(nb::module_& module) {
  nb::class_<Run>(module, "DnnRun").def(nb::init<>()).def_ro("nanoseconds", &Run::nanoseconds);
  nb::class_<Net>(module, "DnnNet")
      .def(
          "__init__", [](Net* net, const ModelFiles& files) { new (net) Net(files, "dnn_registerLayer"); }, Released())
      .def_prop_ro("layers",
                   [](const Net& net) {
                     return rows_of(net.layers(),
                                    [](const auto& each) { return std::tuple(each.name, each.type, each.tops); });
                   })
      .def_prop_ro("input_shapes", &Net::input_shapes)
      .def_prop_ro("unconnected", &Net::unconnected)
      .def("id_of", &Net::id_of)
      .def("count_tops", &Net::count_tops)
      .def(
          "blobs", [](const Net& net, int layer) { return rows_of(net.blobs(layer), dnn_core::to_tensor); }, Released())
      .def(
          "assign", [](Net& net, int layer, const Arrays& blobs) { net.assign(layer, core_views_of(blobs)); },
          Released())
      .def("forward", forward_net, Released())
      .def(
          "layer_times",
          [](const Net& net, const Run& run, const Arrays& inputs) {
            return net.layer_times(run, core_views_of(inputs));
          },
          Released())
      .def("sizes", size_rows, Released())
      .def("dot", &Net::dot, Released());
  nb::enum_<dnn_core::Arguments>(module, "DnnArguments")
      .value("ANOTHER_FRAMEWORKS", dnn_core::Arguments::kAnotherFrameworks)
      .value("WEIGHTS_AND_NET", dnn_core::Arguments::kWeightsAndNet)
      .value("NET_AND_WEIGHTS", dnn_core::Arguments::kNetAndWeights);
  module.def("dnn_register_layer", [](const std::string& type, nb::handle maker) {
    dnn_core::register_layer_type(type, custom_layer_type(maker));
  });
  module.def("dnn_unregister_layer", dnn_core::unregister_layer);
  module.def("dnn_arguments", dnn_core::tell_arguments);
  module.def("dnn_suppress", suppress_boxes, Released());
  module.def("dnn_find_boxes", found_rows, Released());
}

}  // namespace netc::python
