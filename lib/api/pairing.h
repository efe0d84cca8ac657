#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "importer/importer.h"

// Which caffemodel goes with a prototxt that comes alone, singly or in a batch.
namespace netc {

struct Pairing {
  std::filesystem::path weights;  // Empty if it takes none.
  std::string doubt;              // Why it takes none of those that lie beside it.
};

// The caffemodels of one folder. A prototxt takes the one with its stem, else the only one that no other claims so.
class FolderWeights {
 public:
  explicit FolderWeights(const std::filesystem::path& folder);

  Pairing pair(const std::filesystem::path& prototxt) const;
  // Sorted.
  const std::vector<std::filesystem::path>& unclaimed() const { return unclaimed_; }

 private:
  std::map<std::string, std::vector<std::filesystem::path>> by_stem_;
  std::vector<std::filesystem::path> unclaimed_;
};

// Whether a file that is found in a folder counts as kNet, kSolver or kLabelMap. One that is named as a net is one even
// if it is broken, so that it fails and is not passed over.
FileKind role_in_folder(const std::filesystem::path& path);

}  // namespace netc
