#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/builder.h"

namespace netc::caffe {

// For a blob whose layer could not be lowered.
inline constexpr ValueId kUnknownValue = -1;

// What a blob holds at some point of the net.
struct BlobValue {
  ValueId value = kUnknownValue;
  Index writer = 0;  // The task that gave it this value.
};

// The net's blobs by name, as its layers run. Caffe's blobs are memory, which layers overwrite and share, where the
// graph's values are written once.
class Blobs {
 public:
  bool contains(std::string_view name) const { return ids_.contains(name); }
  // In the order in which they were made.
  const std::vector<std::string_view>& names() const { return names_; }

  // Makes a blob, or gives it memory of its own. The name must outlive this.
  void write(std::string_view name, BlobValue written);
  // The new value shows in the blobs that share its memory.
  void write_in_place(std::string_view name, BlobValue written);
  // Makes a blob that shares the memory of `source`, and has either its very shape or another one.
  void write_view(std::string_view name, BlobValue written, std::string_view source, bool same_shape);

  // May add a node, if the memory was last written in another shape. Appends the tasks that the value depends on.
  ValueId read(std::string_view name, Builder& builder, std::vector<Index>& needs);
  // What "NAME@N" stands for: the blob after the first N layers that worked on it in place.
  std::optional<BlobValue> find_earlier(std::string_view spelling) const;

 private:
  struct Blob {
    BlobValue held;
    Index memory = 0;
    Index layout = 0;   // Equal for blobs whose shapes are equal at every input size.
    Index version = 0;  // Of the memory, when `held` was taken from it.
    bool has_views = false;
  };

  std::unordered_map<std::string_view, Index> ids_;
  std::vector<std::string_view> names_;
  std::vector<Blob> blobs_;
  std::vector<std::vector<BlobValue>> histories_;  // For each blob.
  std::vector<Blob> memories_;                     // Each as its last writer left it.
  Index layouts_ = 0;
};

}  // namespace netc::caffe
