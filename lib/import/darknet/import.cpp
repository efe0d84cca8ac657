#include <algorithm>
#include <set>

#include "darknet/darknet.h"
#include "darknet/net.h"
#include "graph/ports.h"
#include "graph/uses.h"
#include "importer/boxes.h"
#include "importer/file_start.h"
#include "importer/messages.h"
#include "importer/provenance.h"

namespace netc::darknet {
namespace {

void require_role(FileKind role, const FileBytes& start) {
  const auto refuse = [](const char* fault) { throw Error(ErrorKind::kFile, fault); };
  const std::string_view bytes = start.bytes();
  if (role == FileKind::kWeights && is_config(bytes))
    refuse("it is a cfg, not weights; name the cfg first and the weights second");
  if (role == FileKind::kNet && has_weights_header(bytes)) refuse("it holds weights, not a cfg; name the cfg first");
  if (const char* cause = stranger_cause(bytes); cause != nullptr) refuse(cause);
  if (role == FileKind::kWeights && !is_binary(bytes))
    refuse("it is text, not Darknet's weights; check that it was downloaded whole");
  if (role == FileKind::kNet && std::cmp_greater(start.file_size(), kMaxConfigBytes))
    fail(ErrorKind::kFile, "it is past the limit of {} MB for a cfg; check that it is one", kMaxConfigBytes >> 20);
}

std::optional<WeightsFile> open_weights(const ModelFiles& files) {
  if (files.weights.empty()) return std::nullopt;
  within({files.weights}, [&] { require_role(FileKind::kWeights, telling_start(files.weights, files.held)); });
  return WeightsFile(files.weights, files.held);
}

std::vector<Section> open_config(const ModelFiles& files) {
  if (files.net.empty())
    throw Error(ErrorKind::kFile, "Darknet's weights do not describe their net; name its cfg before them",
                {files.weights});
  within({files.net}, [&] { require_role(FileKind::kNet, telling_start(files.net, files.held)); });
  return read_sections(files.net, open_file(files.net, files.held).bytes());
}

// Both files, with the sections' errors not yet thrown.
struct Reading {
  explicit Reading(const ModelFiles& files) : Reading(files, open_config(files)) {}
  Reading(const ModelFiles& files, std::vector<Section> sections)
      : file(open_weights(files)), net(std::move(sections), files.net, file && file->is_transposed()) {}

  void require_whole() const {
    if (!net.errors.empty()) throw Error(net.errors.front());
    if (file) net.weights.match(net.graph, *file);
  }

  std::optional<WeightsFile> file;
  Net net;
};

void choose_blobs(Net& net, const std::vector<std::string>& names) {
  net.graph.outputs.clear();
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    const auto blob = net.blobs.find(name);
    if (blob == net.blobs.end()) {
      const auto known = map_each(net.blobs, [](const auto& each) { return std::string_view(each.first); });
      fail(ErrorKind::kModel, "{} names '{}', which is no blob of the net; the nearest is '{}'", Option::kOutputs, name,
           nearest(name, known));
    }
    if (seen.insert(name).second) net.graph.outputs.push_back({name, blob->second});
  }
}

void apply_options(Net& net, const ModelOptions& options) {
  for (const OptionUse& use : caffe_options_in(options)) {
    require(use.option == Option::kRandomWeights || use.option == Option::kSetWeights,
            "{} applies only to Caffe's files; leave it out", use);
  }
  apply_box_options(net.graph, options);
  if (!options.outputs.empty()) choose_blobs(net, options.outputs);
  remove_unused(net.graph);
  for (const auto& [name, shape] : options.input_shapes) {
    input_index(describe_inputs(net.graph), name);  // Throws for another's name.
    resize_inputs(net.graph, std::span(&shape, 1));
  }
}

// As Darknet's detector and classifier commands prepare an image.
Preprocessing preprocessing_of(const Net& net) {
  Preprocessing settings{.scale = {1 / 255.0F}, .border = 255 / 2.0F};
  if (net.graph.shape(net.input().value)[1] == 3) settings.color = ColorMode::kRgb;
  if (net.is_letterboxed) {
    settings.resize = ResizeMode::kLetterbox;
  } else if (!net.is_detector) {
    settings.resize = ResizeMode::kCrop;
  }
  return settings;
}

}  // namespace

FileKind DarknetImporter::recognize(const std::filesystem::path& /*path*/, std::string_view start) const {
  return has_weights_header(start) ? FileKind::kWeights : is_config(start) ? FileKind::kNet : FileKind::kUnknown;
}

void DarknetImporter::check_start(const std::filesystem::path& path, FileKind role) const {
  within({path}, [&] { require_role(role, telling_start(path, {})); });
}

Import DarknetImporter::load(const ModelFiles& files, const ModelOptions& options, WeightsMode mode) const {
  Reading reading(files);
  Net& net = reading.net;
  reading.require_whole();
  within({files.net}, [&] {
    apply_options(net, options);
    if (mode == WeightsMode::kValues) net.weights.load(net.graph, reading.file, options);
  });
  Import result{.pictures = {preprocessing_of(net)}};
  if (!net.warnings.empty()) result.notes.push_back(net.warnings.front());
  if (net.warnings.size() > 1)
    result.notes[0].remedy.parts.push_back({fmt::format(" (and {} more keys)", net.warnings.size() - 1)});
  if (mode == WeightsMode::kValues && !reading.file && options.random_weights)
    result.notes.emplace_back("the weights are random, so the results mean nothing");
  result.graph = std::move(net.graph);
  return result;
}

Findings DarknetImporter::check(const ModelFiles& files, const ModelOptions& options) const {
  for (const auto& path : files.all()) telling_start(path, files.held);  // Throws if it is unreadable.
  Findings findings;
  try {
    Reading reading(files);
    findings = {reading.net.graph.layers, map_each(reading.net.errors, &Error::diagnostic), reading.net.warnings};
    if (findings.errors.empty()) {
      reading.require_whole();
      within({files.net}, [&] { apply_options(reading.net, options); });
    }
  } catch (const Error& error) {
    findings.errors.push_back(error.diagnostic());
  }
  for (Diagnostic& error : findings.errors) {
    if (error.remedy.empty()) error.remedy = Text("correct the file");
  }
  return findings;
}

Survey DarknetImporter::survey(const ModelFiles& files, const ModelOptions& /*options*/) const {
  Reading reading(files);
  reading.require_whole();
  return {describe_inputs(reading.net.graph), std::move(reading.net.graph.layers)};
}

LayerBlobs DarknetImporter::blobs(const ModelFiles& files, const ModelOptions& options) const {
  const Reading reading(files);
  reading.require_whole();
  return reading.net.weights.read_all(reading.net.graph, reading.file, options);
}

}  // namespace netc::darknet
