#include "onnx_import/import.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "graph/uses.h"
#include "importer/file_start.h"
#include "importer/provenance.h"
#include "onnx_import/input_sizes.h"
#include "onnx_import/lowering.h"
#include "onnx_import/source_layers.h"
#include "onnx_import/ultralytics.h"
#include "passes/recognize.h"

namespace netc::onnx_import {
namespace {

Names chosen_outputs(const OnnxGraph& graph, const std::vector<std::string>& asked) {
  std::set<std::string_view> tensors;
  for (const Declaration& input : graph.inputs) tensors.insert(input.name);
  for (const auto& [name, tensor] : graph.initializers) tensors.insert(name);
  for (const OnnxNode& node : graph.nodes) tensors.insert(node.outputs.begin(), node.outputs.end());
  Names outputs;
  std::set<std::string_view> seen;
  for (const std::string_view name :
       asked.empty() ? map_each(graph.outputs, &Declaration::name) : Names(asked.begin(), asked.end())) {
    require(!name.empty() && tensors.contains(name), "no node writes the output '{}'; see netc tojson for their names",
            name);
    if (seen.insert(name).second) outputs.push_back(name);
  }
  require(!outputs.empty(), "it has no outputs; choose some with {}", Option::kOutputs);
  return outputs;
}

// At the first sizes that suit the model. If none does, the errors are those at the first.
Lowered lower_at_any_size(const OnnxModel& model, const ModelFiles& files, const ModelOptions& options) {
  if (const std::vector<OptionUse> uses = caffe_options_in(options); !uses.empty())
    fail(ErrorKind::kModel, "{} does not apply to an ONNX model; leave it out", uses.front());
  require(model.opset >= kFirstOpset && model.opset <= kLastOpset,
          "its opset is {}, and netc reads {} to {}; convert it with onnx.version_converter, or export it again",
          model.opset, kFirstOpset, kLastOpset);
  const Names outputs = chosen_outputs(model.graph, options.outputs);
  const std::vector<std::vector<Shape>> choices = shapes_to_try(model.graph, options.input_shapes);
  TensorReader tensors(files);
  Lowered first = lower_model(model, choices[0], outputs, tensors);
  if (first.errors.empty() || !first.may_depend_on_sizes || choices.size() == 1) return first;
  for (const std::vector<Shape>& shapes : std::span(choices).subspan(1)) {
    if (Lowered other = lower_model(model, shapes, outputs, tensors); other.errors.empty()) return other;
  }
  for (Diagnostic& error : first.errors) {
    if (error.remedy.empty())
      error.remedy = diagnose("if its free axes need certain sizes, give them with {}", Option::kInputShape).cause;
  }
  return first;
}

// One error that names every node.
Error joined_error(const std::vector<Diagnostic>& errors) {
  if (errors.size() == 1) return {ErrorKind::kModel, errors[0], errors[0].location};
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const Diagnostic& error : errors)
    by_cause[error.cause.spell(as_flag)].push_back("'" + error.location.layer + "'");
  const auto parts = map_each(
      by_cause, [](const auto& entry) { return fmt::format("{} ({})", entry.first, fmt::join(entry.second, ", ")); });
  Diagnostic all = diagnose("{} nodes are refused: {}", errors.size(), fmt::join(parts, ", and "));
  all.remedy = errors[0].remedy;
  return {ErrorKind::kModel, all};
}

}  // namespace

FileKind OnnxImporter::recognize(const std::filesystem::path& /*path*/, std::string_view start) const {
  // The IR's version, and then the tag of another of ModelProto's fields.
  const bool is_onnx = start.size() > 2 && start[0] == '\x08' && start[1] > 0 && start[1] < 32 &&
                       std::string_view("\x12\x1A\x22\x28\x32\x3A\x42").find(start[2]) != std::string_view::npos;
  return is_onnx ? FileKind::kWholeModel : FileKind::kUnknown;
}

void OnnxImporter::check_start(const std::filesystem::path& path, FileKind /*role*/) const {
  within({path}, [&] {
    const FileBytes start = FileBytes::start_of(path);
    const auto size = static_cast<Index>(start.file_size());
    if (size > kMaxFileBytes)
      fail(ErrorKind::kFile, "it is past protobuf's limit of 2 GB; save its weights as external data");
    if (const char* cause = stranger_cause(start.bytes())) throw Error(ErrorKind::kFile, cause);
    kOnnxWire.check_start(start.bytes(), size);
  });
}

Import OnnxImporter::load(const ModelFiles& files, const ModelOptions& options, WeightsMode /*weights*/) const {
  return within({files.net}, [&] {
    const FileBytes file = open_file(files.net, files.held);
    const OnnxModel model = read_model(file.bytes());
    Lowered lowered = lower_at_any_size(model, files, lowering_options(model, options));
    if (!lowered.errors.empty()) throw joined_error(lowered.errors);
    Import imported{std::move(lowered.graph)};
    Graph& graph = imported.graph;
    graph.name = model.graph.name;
    graph.layers = source_layers(model.graph);
    add_meaning(model, options, imported);
    remove_unused(graph);
    if (options.fuse) recognize_patterns(graph);
    return imported;
  });
}

Findings OnnxImporter::check(const ModelFiles& files, const ModelOptions& options) const {
  Findings findings;
  const FileBytes file = open_file(files.net, files.held);
  try {
    const OnnxModel model = read_model(file.bytes());
    findings.layers = source_layers(model.graph);
    Lowered lowered = lower_at_any_size(model, files, lowering_options(model, options));
    findings.errors = std::move(lowered.errors);
    if (Import imported{std::move(lowered.graph)}; findings.errors.empty()) add_meaning(model, options, imported);
  } catch (const Error& error) {
    findings.errors = {error.diagnostic()};
  }
  for (Diagnostic& error : findings.errors) error.location.file = files.net;
  return findings;
}

Paths OnnxImporter::named_files(const ModelFiles& files) const {
  return within({files.net}, [&] {
    return TensorReader(files).files_of(read_model(open_file(files.net, files.held).bytes()).graph);
  });
}

Survey OnnxImporter::survey(const ModelFiles& files, const ModelOptions& /*options*/) const {
  const FileBytes file = open_file(files.net, files.held);
  const OnnxModel model = within({files.net}, [&] { return read_model(file.bytes()); });
  const auto is_free = [](const Declaration& input) { return !input.sizes || std::ranges::count(*input.sizes, 0) > 0; };
  if (std::ranges::none_of(model.graph.inputs, is_free)) return {};
  return {map_each(model.graph.inputs, [&](const Declaration& input) {
    return InputInfo{std::string(input.name), is_free(input) ? Shape{0} : *input.sizes, true};
  })};
}

}  // namespace netc::onnx_import
