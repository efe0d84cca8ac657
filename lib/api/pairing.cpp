#include "api/pairing.h"

#include <algorithm>
#include <set>

#include "api/file_kind.h"
#include "api/model_files.h"
#include "base/error.h"
#include "importer/file_start.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

bool claims_weights(const fs::path& path, const ModelFormat& format) {
  try {
    return role_in_folder(path) == FileKind::kNet && is_net_of(path, format);
  } catch (const Error&) {  // Its weights are no other's just because it cannot be read.
    return true;
  }
}

}  // namespace

FolderWeights::FolderWeights(const fs::path& folder, const ModelFormat& format) : format_(format) {
  const Paths files = files_in(folder);
  for (const fs::path& path : files) {
    if (lower_extension(path) == format.weights_extension) by_stem_[model_stem(path)].push_back(path);
  }
  std::set<std::string> claimed;
  for (const fs::path& path : files) {
    if (by_stem_.contains(model_stem(path)) && claims_weights(path, format)) claimed.insert(model_stem(path));
  }
  for (const auto& [stem, paths] : by_stem_) {
    if (!claimed.contains(stem)) unclaimed_.insert(unclaimed_.end(), paths.begin(), paths.end());
  }
  std::ranges::sort(unclaimed_);
}

Pairing FolderWeights::pair(const fs::path& net) const {
  const auto own = by_stem_.find(model_stem(net));
  const Paths& candidates = own == by_stem_.end() ? unclaimed_ : own->second;
  if (candidates.size() == 1) return {.weights = candidates.front()};
  if (by_stem_.empty()) return {};
  if (candidates.empty()) {
    return {.doubt = fmt::format("each {} beside it, such as {}, belongs to the {} of that name", format_.weights_noun,
                                 list_names(by_stem_.begin()->second), format_.net_noun())};
  }
  return {.doubt = fmt::format("{} {}s lie beside it ({}), and it is unclear which holds its weights",
                               candidates.size(), format_.weights_noun, list_names(candidates))};
}

bool is_net_of(const fs::path& net, const ModelFormat& format) {
  const std::shared_ptr<const Importer> named = recognize_name(net).importer;
  return (named ? named : importer_of({net}))->format.name == format.name;
}

FileKind role_in_folder(const fs::path& path) {
  const bool is_named = kind_by_name(path) == FileKind::kNet;
  const std::string extension = lower_extension(path);
  if (!is_named && extension != ".pt" && extension != ".pbtxt") return FileKind::kUnknown;
  if (const auto named = recognize_name(path).importer; named && named->format.shares_extensions)
    return named->recognize(path, telling_start(path, {}).bytes()) == FileKind::kNet ? FileKind::kNet
                                                                                     : FileKind::kUnknown;
  const FileKind contents = recognize_file(path).kind;
  if (contents == FileKind::kSolver || contents == FileKind::kLabelMap) return contents;
  return is_named || contents == FileKind::kNet ? FileKind::kNet : FileKind::kUnknown;
}

}  // namespace netc
