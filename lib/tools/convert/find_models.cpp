#include "convert/find_models.h"

#include <algorithm>
#include <map>
#include <set>

#include "api/file_kind.h"
#include "api/pairing.h"
#include "base/error.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

BatchEntry failure(const fs::path& source, const Error& error) {
  return {.source = source, .reason = with_flags(error)};
}

// A caffemodel that no prototxt takes is a model of its own.
void pair_files(const fs::path& folder, const Paths& nets, const ModelFormat& format,
                std::vector<BatchEntry>& entries) {
  const FolderWeights weights(folder, format);
  std::set<fs::path> paired;
  for (const fs::path& net : nets) {
    if (!is_net_of(net, format)) continue;
    const Pairing pairing = weights.pair(net);
    entries.push_back({.source = net, .files = {net, pairing.weights}, .doubt = pairing.doubt});
    paired.insert(pairing.weights);
  }
  for (const fs::path& lone : weights.unclaimed()) {
    if (!paired.contains(lone) && !format.shares_extensions)
      entries.push_back({.source = lone, .files = {.weights = lone}});
  }
}

// Sources that would share a result all fail, so that what it holds never depends on which came last.
void assign_outputs(std::vector<BatchEntry>& entries, const fs::path& output_dir, std::string_view extension) {
  std::map<std::string, Paths> sources_by_stem;
  for (const BatchEntry& entry : entries) sources_by_stem[model_stem(entry.source)].push_back(entry.source);
  for (BatchEntry& entry : entries) {
    const std::string stem = model_stem(entry.source);
    entry.output = output_dir / (stem + std::string(extension));
    if (const Paths& sharers = sources_by_stem[stem]; sharers.size() > 1) {
      const std::string cause = fmt::format("several models ({}) would be written to {}; rename all but one",
                                            list_names(sharers), entry.output.native());
      entry = failure(entry.source, Error(ErrorKind::kFile, cause, {entry.source}));
    }
  }
}

// Links to folders are not followed, as they may lead in circles.
void search(const fs::path& folder, const fs::path& output_dir, std::string_view extension,
            std::vector<BatchEntry>& found) {
  std::error_code error;
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
  if (error) throw Error(ErrorKind::kFile, "cannot list this folder: " + error.message(), {folder});
  Paths nets;
  Paths exportable;
  for (const fs::directory_entry& entry : entries) {
    const fs::path& path = entry.path();
    if (path.filename().native().starts_with('.')) continue;
    try {
      if (entry.is_directory(error)) {
        if (!entry.is_symlink(error)) search(path, output_dir / path.filename(), extension, found);
      } else if (const auto named = recognize_name(path).importer; named && named->format.is_exported) {
        if (named->format.extension != extension) exportable.push_back(path);
      } else if (const FileKind role = role_in_folder(path); role == FileKind::kNet) {
        nets.push_back(path);
      } else if (role != FileKind::kUnknown) {
        const char* reason = role == FileKind::kSolver ? "it is a solver" : "it is a label map";
        found.push_back({.source = path, .status = BatchStatus::kSkipped, .reason = reason});
      }
    } catch (const Error& unreadable) {
      found.push_back(failure(path, unreadable));
    }
  }
  std::vector<BatchEntry> models;
  for (const ModelFormat& format : all_formats()) {
    if (!format.weights_extension.empty()) pair_files(folder, nets, format, models);
  }
  std::set<std::string> stems;
  for (const BatchEntry& model : models) stems.insert(model_stem(model.source));
  for (const fs::path& path : exportable) {  // One that has another model's name is that model's export.
    if (!stems.contains(model_stem(path))) models.push_back({.source = path, .files = {path}});
  }
  assign_outputs(models, output_dir, extension);
  found.insert(found.end(), models.begin(), models.end());
}

}  // namespace

std::vector<BatchEntry> plan_batch(const fs::path& folder, const fs::path& output_dir, std::string_view extension) {
  std::vector<BatchEntry> found;
  search(folder, output_dir, extension, found);
  std::ranges::sort(found, {}, &BatchEntry::source);
  return found;
}

}  // namespace netc
