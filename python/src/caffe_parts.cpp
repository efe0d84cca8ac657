#include "api/model_files.h"
#include "api/program_cache.h"
#include "binding.h"
#include "caffe/parts.h"

namespace netc::python {
namespace {

using caffe::PartImporter;
using LayerIds = std::vector<LayerId>;

ModelFiles part_files(ModelFiles files, const LayerIds& kept) {
  files.importer = std::make_shared<PartImporter>(kept);
  files.in_memory = true;  // Loading then takes no caffemodel from beside the prototxt.
  return files;
}

ModelFiles with_caffemodel(ModelFiles files, const std::filesystem::path& path) {
  files.held.erase(std::exchange(files.weights, path));
  return hold(std::move(files));
}

auto sketch_rows(const ModelFiles& files, const std::optional<LayerIds>& kept, const nb::dict& keywords,
                 const LayerIds& valued) {
  const ModelOptions options = model_options(keywords);
  const ReleasedGil released;
  const caffe::Sketch sketch = PartImporter(kept).sketch(files, options, valued);
  const auto layers = rows_of(sketch.layers, [](const caffe::LayerSketch& layer) {
    std::vector<Tensor> values = layer.blobs;
    std::erase_if(values, [](const Tensor& blob) { return !blob.has_values(); });
    const auto shapes = rows_of(layer.blobs, [](const Tensor& blob) { return blob.shape(); });
    return std::tuple(layer_row(layer.source), layer.own_name, layer.is_supported, layer.has_weights, shapes, values);
  });
  return std::tuple(sketch.forces_backward, layers, sketch.inputs, sketch.outputs);
}

void save_caffemodel(const ModelFiles& files, const nb::dict& keywords, const std::vector<Arrays>& blobs,
                     const std::filesystem::path& path) {
  const ModelOptions options = model_options(keywords);
  const ReleasedGil released;
  PartImporter().save(files, options, rows_of(blobs, views_of), path);
}

using Programs = ProgramCache<std::string, nb::object>;

nb::object cached_program(Programs& programs, const std::string& key, const nb::callable& make) {
  if (const nb::object& known = programs[key]; known.is_valid()) return known;
  const nb::object made = make();
  return programs[key] = made;
}

std::vector<std::string> layer_type_names() {
  return rows_of(caffe::supported_layers(), [](const SupportedLayer& layer) { return std::string(layer.type); });
}

}  // namespace

void bind_caffe_parts(nb::module_& module) {
  nb::class_<Programs>(module, "ProgramCache")
      .def(nb::init<std::size_t>())
      .def("get", cached_program)
      .def("clear", &Programs::clear);
  module.def("caffe_layer_types", layer_type_names);
  module.def("caffe_part", part_files);
  module.def("with_caffemodel", with_caffemodel, Released());
  module.def("sketch_caffe", sketch_rows, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("save_caffemodel", save_caffemodel);
}

}  // namespace netc::python
