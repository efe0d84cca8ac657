#include "netc/model.h"

#include <array>

#include "api/model_data.h"
#include "binding.h"

namespace netc::python {
namespace {

using Means = decltype(ImageFiles::means);
using Labels = decltype(ImageFiles::labels);

auto layer_rows(const std::vector<SourceLayer>& layers) { return rows_of(layers, layer_row); }

nb::bytes bytes_object(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

ModelFiles files_holding(const std::vector<nb::bytes>& contents) {
  std::array<std::string_view, 2> parts;
  for (std::size_t i = 0; i < contents.size(); ++i) parts.at(i) = {contents[i].c_str(), contents[i].size()};
  const ReleasedGil released;
  return files_in_memory(parts[0], parts[1]);
}

// Loading them then takes no caffemodel from beside the prototxt.
ModelFiles detached(ModelFiles files) {
  files.in_memory = true;
  return files;
}

auto survey_rows(const ModelFiles& files) {
  const Survey net = importer_of(files)->survey(files, {});
  return std::pair(rows_of(net.inputs, &InputInfo::name), layer_rows(net.layers));
}

// netc.dnn must describe a net before it knows the sizes, outputs and weights that loading needs.
void bind_files(nb::module_& module) {
  nb::class_<ModelFiles>(module, "Files")
      .def_static(
          "from_paths",
          [](const Paths& paths) {
            return hold(paths.size() == 1 ? name_model(paths[0]) : name_model(paths.at(0), paths.at(1)));
          },
          Released())
      .def_static("from_contents", files_holding)
      .def_static(
          "contents_at",
          [](const std::filesystem::path& path) { return bytes_object(hold(name_model(path)).held.at(path).bytes()); })
      .def("detached", detached)
      .def_prop_ro("format", [](const ModelFiles& files) { return std::string(format_of(files).name); })
      .def_prop_ro("size",
                   [](const ModelFiles& files) {
                     std::size_t bytes = 0;
                     for (const auto& [path, file] : files.held) bytes += file.bytes().size();
                     return bytes;
                   })
      .def("survey", survey_rows, Released())
      .def(
          "read_blobs", [](const ModelFiles& files) { return importer_of(files)->blobs(files, {}); }, Released())
      .def("__getstate__",
           [](const ModelFiles& files) {
             nb::list contents;
             for (const auto& path : files.all()) contents.append(bytes_object(files.held.at(path).bytes()));
             return contents;
           })
      .def("__setstate__", [](ModelFiles& files, const std::vector<nb::bytes>& contents) {
        new (&files) ModelFiles(files_holding(contents));
      });
}

std::pair<Model, std::vector<std::string>> load_with_notes(const ModelFiles& files, const nb::dict& keywords,
                                                           const Means& means, const Labels& labels) {
  std::vector<std::string> notes;
  ModelOptions options = model_options(keywords);
  options.on_note = [&](const std::string& note) { notes.push_back(note); };
  const ReleasedGil released;
  const Model model = load_model(files, options, {.picture_files = {means, labels}});
  return {model, notes};
}

std::string contents_of(const Model& model) {
  const ReleasedGil released;
  return model.to_memory();
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_files(module);
  nb::class_<Model>(module, "Model")
      .def_prop_ro("inputs",
                   [](const Model& model) {
                     return rows_of(model.inputs(), [](const InputInfo& port) {
                       return std::tuple(port.name, port.shape, port.needed);
                     });
                   })
      .def_prop_ro("outputs",
                   [](const Model& model) {
                     return rows_of(model.outputs(), [](const OutputInfo& port) {
                       return std::tuple(port.name, port.shape, static_cast<int>(port.kind),
                                         std::string(names(port.type)[static_cast<std::size_t>(port.type)]));
                     });
                   })
      .def_prop_ro("layers", [](const Model& model) { return layer_rows(model.layers()); })
      .def_prop_ro("files", [](const Model& model) { return internals(model).files(); })
      .def_prop_ro("picture_files",
                   [](const Model& model) {
                     auto [means, labels] = internals(model).picture_files();
                     for (auto& [path, mean] : means) mean = copy_of(mean);  // Python may write into its arrays.
                     return std::pair(means, labels);
                   })
      .def("labels", &Model::labels, Released())
      .def("blobs", &Model::blobs, Released())
      .def("save", &Model::save, Released())
      .def("to_memory", [](const Model& model) { return bytes_object(contents_of(model)); })
      .def(
          "export_onnx",
          [](const Model& model, const std::filesystem::path& path, bool dynamic, bool raw_detections) {
            return model.export_onnx(path, {dynamic, raw_detections});
          },
          Released());
  module.def("load", load_with_notes, nb::arg("files"), nb::arg("options"), nb::arg("means") = nb::dict(),
             nb::arg("labels") = nb::dict());
}

}  // namespace netc::python
