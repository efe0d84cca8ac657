#include "caffe/blobs.h"

namespace netc::caffe {

void Blobs::write(std::string_view name, BlobValue written) {
  const auto [id, is_new] = ids_.emplace(name, std::ssize(blobs_));
  if (is_new) {
    names_.push_back(name);
    blobs_.emplace_back();
  }
  blobs_[id->second] = {.held = written, .memory = std::ssize(memories_), .layout = layouts_++};
  memories_.push_back(blobs_[id->second]);
}

void Blobs::write_in_place(std::string_view name, BlobValue written) {
  Blob& blob = blobs_[ids_.at(name)];
  // The layers that made its views read it earlier, and an earlier reader keeps the earlier value.
  if (blob.has_views) return write(name, written);
  blob.held = written;
  blob.version = memories_[blob.memory].version + 1;
  memories_[blob.memory] = blob;
}

void Blobs::write_view(std::string_view name, BlobValue written, std::string_view source, bool same_shape) {
  write(name, written);
  Blob& origin = blobs_[ids_.at(source)];
  Blob& view = blobs_[ids_.at(name)];
  origin.has_views = true;
  view.memory = origin.memory;
  view.version = origin.version;
  if (same_shape) view.layout = origin.layout;
}

ValueId Blobs::read(std::string_view name, Builder& builder, std::vector<Index>& needs) {
  const Blob& blob = blobs_[ids_.at(name)];
  const Blob& memory = memories_[blob.memory];
  needs.push_back(blob.held.writer);
  if (blob.version == memory.version) return blob.held.value;
  needs.push_back(memory.held.writer);
  if (memory.held.value == kUnknownValue || blob.held.value == kUnknownValue) return kUnknownValue;
  return memory.layout == blob.layout ? memory.held.value : builder.reshape_like(memory.held.value, blob.held.value);
}

}  // namespace netc::caffe
