#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "importer/importer.h"

// Which file of weights goes with a net that comes alone, singly or in a batch.
namespace netc {

struct Pairing {
  std::filesystem::path weights;  // Empty if it takes none.
  std::string doubt;              // Why it takes none of those that lie beside it.
};

// One folder's weights of one format. A net takes the one with its stem, else the only one that no other claims so.
class FolderWeights {
 public:
  FolderWeights(const std::filesystem::path& folder, const ModelFormat& format);

  Pairing pair(const std::filesystem::path& net) const;
  // Sorted.
  const std::vector<std::filesystem::path>& unclaimed() const { return unclaimed_; }

 private:
  ModelFormat format_;
  std::map<std::string, std::vector<std::filesystem::path>> by_stem_;
  std::vector<std::filesystem::path> unclaimed_;
};

// Whether a file that is found in a folder counts as kNet, kSolver or kLabelMap. One that is named as a net is one even
// if it is broken, so that it fails and is not passed over, unless other programs use its extension too.
FileKind role_in_folder(const std::filesystem::path& path);

// For a file that counts as kNet: whether its name or, failing that, its contents are of this format.
bool is_net_of(const std::filesystem::path& net, const ModelFormat& format);

}  // namespace netc
