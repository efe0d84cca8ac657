#include "caffe/layer.h"

namespace netc::caffe {
namespace {

Values dummy_data(Layer& layer) {
  const pb::DummyDataParameter& p = layer.definition().dummy_data_param();
  // Each list has one entry for all tops, or one for each.
  const auto entry = [&](const auto& list, int top) -> decltype(auto) {
    require(list.size() == 1 || list.size() == layer.top_count(),
            "its sizes or fillers do not suit {} tops; give one, or one for each", layer.top_count());
    return list[std::min(top, list.size() - 1)];
  };
  Values tops;
  for (int i = 0; i < layer.top_count(); ++i) {
    const Shape shape =
        p.shape().empty() ? Shape{entry(p.num(), i), entry(p.channels(), i), entry(p.height(), i), entry(p.width(), i)}
                          : to_shape(entry(p.shape(), i).dim());
    const Filler filler = {p.data_filler().empty() ? nullptr : &entry(p.data_filler(), i), 0.0F};
    if (filler.written != nullptr && !filler.is_exact()) {
      layer.warn(
          "Caffe would draw new random values for each run, and netc draws them once; make it an Input to supply them");
    }
    tops.push_back(layer.table(shape, [shape, filler, i] { return fill(shape, filler, i); }));
  }
  return tops;
}

Values parameter(Layer& layer) {
  return {layer.weights(to_shape(layer.definition().parameter_param().shape().dim()), {})};
}

Values nothing(Layer& /*layer*/) { return {}; }

constexpr LayerType source(std::string_view name, std::string_view origin = "BVLC",
                           std::string_view remark = "Its tops are inputs; give their sizes with --input-shape.") {
  return {.name = name, .bottoms = {0}, .tops = {1, kAny}, .origin = origin, .remark = remark};
}

constexpr LayerType kDataTypes[] = {
    source("AnnotatedData", "SSD"),
    source("Data"),
    source("DenseImageData", "SegNet"),
    {"DummyData", dummy_data, {"dummy_data_param"}, {0}, {1, kAny}, false, "BVLC", "A constant."},
    source("HDF5Data"),
    {"HDF5Output", nothing, {}, {1, kAny}, {0}, false, "BVLC", "Writes no file."},
    source("ImageData", "BVLC", "Its tops are inputs."),
    {"Input", nullptr, {"input_param"}, {0}, {1, kAny}},
    source("MemoryData", "BVLC", "Its tops are inputs."),
    {"Parameter", parameter, {"parameter_param"}, {0}, {1}, true},
    {"Silence", nothing, {}, {1, kAny}, {0}},
    source("WindowData"),
};

}  // namespace

std::span<const LayerType> data_layers() { return kDataTypes; }

}  // namespace netc::caffe
