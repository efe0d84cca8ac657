#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

// Which caffemodel goes with a prototxt that comes alone, singly or in a batch.
namespace netc {

struct Pairing {
  std::filesystem::path caffemodel;  // Empty if it takes none.
  std::string doubt;                 // Why it takes none of those that lie beside it.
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

enum class TextRole { kNet, kSolver, kLabelMap, kNone };

// What a file that is found in a folder counts as. One that is named as a prototxt is a net even if it is broken, so
// that it fails and is not passed over.
TextRole role_in_folder(const std::filesystem::path& path);

}  // namespace netc
