#include "toonnx/save.h"

#include <algorithm>

#include "api/tensor_files.h"
#include "base/file.h"
#include "netc/version.h"
#include "reference/evaluate.h"
#include "verify/comparison.h"

namespace netc::onnx {
namespace {

namespace fs = std::filesystem;

// Random inputs, and the reference's outputs.
struct DataSet {
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

Metadata metadata_of(Provenance provenance, const OnnxOptions& options) {
  if (!provenance.fused) provenance.options.emplace_back("--no-fuse");
  if (options.dynamic) provenance.options.emplace_back("--dynamic");
  if (options.raw_detections) provenance.options.emplace_back("--raw-detections");
  std::vector<std::string> sources;
  sources.reserve(provenance.sources.size());
  for (const SourceFile& source : provenance.sources)
    sources.push_back(fmt::format("{:016x} {}", source.hash, source.name));
  return {{"producer", fmt::format("netc {}", version())},
          {"sources", fmt::format("{}", fmt::join(sources, "\n"))},
          {"options", fmt::format("{}", fmt::join(provenance.options, "\n"))}};
}

DataSet make_data_set(const Graph& graph, const std::vector<Shape>& shapes) {
  DataSet set;
  for (const Shape& shape : shapes) set.inputs.push_back(random_input({.shape = shape}, set.inputs.size()));
  set.outputs = reference::run(graph, set.inputs);
  return set;
}

fs::path data_set_folder(const fs::path& folder, std::size_t set) {
  return folder / fmt::format("test_data_set_{}", set);
}

fs::path tensor_file(const fs::path& folder, std::string_view kind, std::size_t index) {
  return folder / fmt::format("{}_{}.pb", kind, index);
}

// Removes what an earlier model left there, and with an empty set its folder too.
void remove_surplus_data(const fs::path& folder, const std::vector<DataSet>& sets) {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const fs::path own = data_set_folder(folder, set);
    if (!fs::is_directory(own)) continue;
    for (std::size_t i = sets[set].inputs.size(); fs::remove(tensor_file(own, "input", i));) ++i;
    for (std::size_t i = sets[set].outputs.size(); fs::remove(tensor_file(own, "output", i));) ++i;
    if (fs::is_empty(own)) fs::remove(own);
  }
}

// At the declared size and at another. The second set is empty if no axis is free.
std::vector<DataSet> make_test_data(const Export& exported) {
  const Graph& graph = exported.graph();
  DataSet other;
  try {
    if (!exported.other_shapes().empty()) other = make_data_set(graph, exported.other_shapes());
  } catch (const Error&) {  // The values can rule out a size that the shapes allow, as an unpooling's mask does.
  }
  return {make_data_set(graph, declared_shapes(describe_inputs(graph))), std::move(other)};
}

void add_test_data(FileSet& files, const fs::path& folder, const Graph& graph, const std::vector<DataSet>& sets) {
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const fs::path own = data_set_folder(folder, set);
    const auto add = [&](std::string_view kind, const std::vector<Port>& ports, const std::vector<Tensor>& tensors) {
      if (!tensors.empty()) make_folders(own);
      for (std::size_t i = 0; i < tensors.size(); ++i) {
        files.add(tensor_file(own, kind, i), tensor_bytes(ports[i].name, tensors[i]));
      }
    };
    add("input", graph.inputs, sets[set].inputs);
    add("output", graph.outputs, sets[set].outputs);
  }
}

}  // namespace

Saved save(const Model& model, const fs::path& path, const OnnxOptions& options, const fs::path& test_data) {
  const ModelData& data = internals(model);
  const fs::path copy = test_data / "model.onnx";
  refuse_to_overwrite(path, data.sources());
  if (!test_data.empty()) refuse_to_overwrite(copy, data.sources());
  const Metadata metadata = metadata_of(data.provenance(), options);
  data.require_unchanged_sources();
  const Export exported = within({data.files().main()}, [&] { return Export(data.graph(), options); });
  const Network& network = exported.network();
  const std::vector<DataSet> sets = test_data.empty() ? std::vector<DataSet>() : make_test_data(exported);
  if (!sets.empty() && std::ranges::none_of(sets.front().outputs, has_finite_value)) {
    throw Error(
        ErrorKind::kModel,
        diagnose("on random inputs its outputs have no finite value, so the test data would check nothing; end the net "
                 "earlier with {}",
                 Option::kOutputs),
        {data.files().main()});
  }
  FileSet files;
  add_test_data(files, test_data, exported.graph(), sets);
  Paths paths = add_model(files, path, network, metadata);
  if (!test_data.empty() && path.lexically_normal() != copy.lexically_normal())
    add_model(files, copy, network, metadata);
  files.commit();
  remove_surplus_data(test_data, sets);
  return {network.inputs, network.outputs, std::ssize(network.body.calls), exported.notes(), std::move(paths)};
}

BatchFormat batch_format(const OnnxOptions& options) {
  return {.extension = ".onnx",
          .is_up_to_date =
              [options](const BatchEntry& entry, const ModelOptions& reading) {
                const FileBytes result = FileBytes::in_place(entry.output);
                return has_metadata(result.bytes(), metadata_of(provenance_of(entry.files, reading), options));
              },
          .write =
              [options](const BatchEntry& entry, const ModelOptions& reading) {
                const Model model = load_entry(entry, reading);
                make_folders(entry.output.parent_path());
                std::ranges::for_each(save(model, entry.output, options).notes, reading.on_note);
              }};
}

}  // namespace netc::onnx

// Here, so that a program that does not call it needs no ONNX library.
std::vector<std::string> netc::Model::export_onnx(const std::filesystem::path& path, const OnnxOptions& options) const {
  return onnx::save(*this, path, options).notes;
}
