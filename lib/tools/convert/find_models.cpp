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

struct Listing {
  Paths prototxts;
  Paths folders;
  std::vector<BatchEntry> settled;
};

BatchEntry failure(const fs::path& source, const Error& error) {
  return {.source = source, .reason = with_flags(error)};
}

void sort_file(const fs::path& path, Listing& listing) {
  const FileKind role = role_in_folder(path);
  if (role == FileKind::kNet) {
    listing.prototxts.push_back(path);
  } else if (role != FileKind::kUnknown) {
    const char* reason = role == FileKind::kSolver ? "it is a solver" : "it is a label map";
    listing.settled.push_back({.source = path, .status = BatchStatus::kSkipped, .reason = reason});
  }
}

// Links to folders are not followed, as they may lead in circles.
Listing list_folder(const fs::path& folder) {
  Listing listing;
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw Error(ErrorKind::kFile, "cannot list this folder: " + error.message(), {folder});
  for (const auto& entry : entries) {
    if (entry.path().filename().native().starts_with('.')) continue;
    try {
      if (!entry.is_directory(error)) {
        sort_file(entry.path(), listing);
      } else if (!entry.is_symlink(error)) {
        listing.folders.push_back(entry.path());
      }
    } catch (const Error& unreadable) {
      listing.settled.push_back(failure(entry.path(), unreadable));
    }
  }
  return listing;
}

// A caffemodel that no prototxt takes is a model of its own.
std::vector<BatchEntry> pair_files(const Paths& prototxts, const FolderWeights& weights) {
  std::vector<BatchEntry> entries;
  std::set<fs::path> paired;
  for (const fs::path& prototxt : prototxts) {
    const Pairing pairing = weights.pair(prototxt);
    entries.push_back({.source = prototxt, .files = {prototxt, pairing.weights}, .doubt = pairing.doubt});
    paired.insert(pairing.weights);
  }
  for (const fs::path& caffemodel : weights.unclaimed()) {
    if (!paired.contains(caffemodel)) entries.push_back({.source = caffemodel, .files = {.weights = caffemodel}});
  }
  return entries;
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

void search(const fs::path& folder, const fs::path& output_dir, std::string_view extension,
            std::vector<BatchEntry>& found) {
  const Listing listing = list_folder(folder);
  std::vector<BatchEntry> models = pair_files(listing.prototxts, FolderWeights(folder));
  assign_outputs(models, output_dir, extension);
  found.insert(found.end(), models.begin(), models.end());
  found.insert(found.end(), listing.settled.begin(), listing.settled.end());
  for (const fs::path& inner : listing.folders) {
    try {
      search(inner, output_dir / inner.filename(), extension, found);
    } catch (const Error& unreadable) {
      found.push_back(failure(inner, unreadable));
    }
  }
}

}  // namespace

std::vector<BatchEntry> plan_batch(const fs::path& folder, const fs::path& output_dir, std::string_view extension) {
  std::vector<BatchEntry> found;
  search(folder, output_dir, extension, found);
  std::ranges::sort(found, {}, &BatchEntry::source);
  return found;
}

}  // namespace netc
