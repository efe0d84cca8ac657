#include "caffe/blobs.h"

#include <charconv>

namespace netc::caffe {

void Blobs::write(std::string_view name, BlobValue written) {
  const auto [id, is_new] = ids_.emplace(name, std::ssize(blobs_));
  if (is_new) {
    names_.push_back(name);
    blobs_.emplace_back();
    histories_.emplace_back();
  }
  histories_[id->second].push_back(written);
  blobs_[id->second] = {.held = written, .memory = std::ssize(memories_), .layout = layouts_++};
  memories_.push_back(blobs_[id->second]);
}

void Blobs::write_in_place(std::string_view name, BlobValue written) {
  Blob& blob = blobs_[ids_.at(name)];
  // The layers that made its views read it earlier, and an earlier reader keeps the earlier value.
  if (blob.has_views) return write(name, written);
  histories_[ids_.at(name)].push_back(written);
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

std::optional<BlobValue> Blobs::find_earlier(std::string_view spelling) const {
  const std::size_t at = spelling.rfind('@');
  const auto id = ids_.find(spelling.substr(0, at));
  if (at == std::string_view::npos || id == ids_.end()) return {};
  const char* last = spelling.data() + spelling.size();
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(spelling.data() + at + 1, last, count);
  if (error != std::errc() || end != last || count >= histories_[id->second].size()) return {};
  return histories_[id->second][count];
}

}  // namespace netc::caffe
