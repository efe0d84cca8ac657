#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "format/netc_file.h"
#include "netc/options.h"

namespace netc {

class Importer;

using Paths = std::vector<std::filesystem::path>;

enum class FileKind {
  kNet,         // Describes a net, and may have a file of weights.
  kWeights,     // That file.
  kWholeModel,  // Takes no second file.
  kNetc,
  kSolver,
  kLabelMap,
  kTensor,
  kImage,
  kUnknown,
};

// Either path may be empty: some weights describe their own net, and a net that was built in code has no file.
struct ModelFiles {
  std::filesystem::path net;
  std::filesystem::path weights;
  HeldFiles held;
  bool in_memory = false;                    // The paths are then only names for messages.
  std::shared_ptr<const Importer> importer;  // Null until the files have been recognised.

  // Those that are set. The first is the one that describes the net.
  Paths all() const;
  // That one, or empty.
  std::filesystem::path main() const { return net.empty() ? weights : net; }
};

struct Import {
  Graph graph;                           // Without the nodes that no output needs. Its layers have their LayerDetails.
  std::vector<Diagnostic> notes;         // A .netc file keeps those that name no file.
  std::optional<Provenance> provenance;  // Of a converted model.
  ImageSettings pictures;
  bool stays_as_stored = false;  // Otherwise it is fused, unless the options say not.
};

struct Findings {
  std::vector<SourceLayer> layers;   // As far as the file could be read.
  std::vector<Diagnostic> errors;    // In the file's order. Loading would stop at one of them.
  std::vector<Diagnostic> warnings;  // Odd, but accepted.
};

// What the files say of a net that need not load, as for want of its inputs' sizes.
struct Survey {
  std::vector<InputInfo> inputs;
  std::vector<SourceLayer> layers;
};

enum class WeightsMode {
  kValues,
  kShapeOnly,  // To describe the net: no values are read or made, and what bears only on values is no error.
};

struct SupportedLayer {
  std::string_view type;
  std::string_view origin;  // "BVLC", or the fork whose rule it follows.
  std::string_view remark;  // May be empty.
};

struct ModelFormat {
  std::string_view name;
  std::string_view extension;
  std::string_view weights_extension;  // Empty if a model is one file.
  bool is_converted = false;           // It holds a graph already, and so no blobs but its outputs.
  bool is_benchmark = false;           // Its nets are written to be timed, and come with no input.
  bool is_exported = false;            // netc writes it too, and so may replace such a file.
  std::string_view weights_noun = "caffemodel";
  bool shares_extensions = false;  // With files that are no models, so that in a folder only their contents count.

  std::string_view net_noun() const { return extension.substr(1); }
};

// Turns one format into a graph. Each has a folder of lib/import, and a row in formats/formats.cpp.
class Importer {
 public:
  explicit Importer(const ModelFormat& described) : format(described) {}
  virtual ~Importer() = default;

  // From the file's telling_start. kUnknown if that is not of this format.
  virtual FileKind recognize(const std::filesystem::path& /*path*/, std::string_view /*start*/) const {
    return FileKind::kUnknown;
  }
  // Throws if the file's size or start rules it out as kNet or kWeights, so that it is refused before it is copied.
  virtual void check_start(const std::filesystem::path& /*path*/, FileKind /*role*/) const {}

  // Throws for the first problem.
  virtual Import load(const ModelFiles& files, const ModelOptions& options, WeightsMode weights) const = 0;
  // Every problem that it can tell at once; by default, that of loading.
  virtual Findings check(const ModelFiles& files, const ModelOptions& options) const;

  // The files that the model's own name, and that it needs too.
  virtual Paths named_files(const ModelFiles& /*files*/) const { return {}; }

  // Empty for a format whose inputs always have sizes. Throws if the files cannot be read.
  virtual Survey survey(const ModelFiles& /*files*/, const ModelOptions& /*options*/) const { return {}; }
  // As Model::blobs, even of a net that does not load. Throws for a format that does not keep them.
  virtual LayerBlobs blobs(const ModelFiles& files, const ModelOptions& options) const;

  const ModelFormat format;
};

}  // namespace netc
