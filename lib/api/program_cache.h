#pragma once

#include <algorithm>
#include <list>

namespace netc {

// A net, compiled in each of the ways that a caller has asked for. Each program holds its own weights and buffers, so
// only the newest is kept, and those that the caller comes back to.
template <class Key, class Pointer>
class ProgramCache {
 public:
  explicit ProgramCache(std::size_t weight_bytes)
      : room_(std::clamp<std::size_t>(kMostWeightBytes / (weight_bytes + 1), 2, kMostPrograms)) {}

  // Its place, which is null if it has to be compiled.
  Pointer& operator[](const Key& key) {
    if (const auto known = std::ranges::find(recent_, key, &Entry::key); known != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, known);
      return known->program;
    }
    if (const auto last = std::ranges::find(recent_, newest_, &Entry::key); last != recent_.end()) last->program = {};
    if (recent_.size() == room_) recent_.pop_back();
    newest_ = key;
    return recent_.emplace_front(Entry{key}).program;
  }

  void clear() {
    for (Entry& entry : recent_) entry.program = {};
  }

 private:
  static constexpr std::size_t kMostPrograms = 16;
  static constexpr std::size_t kMostWeightBytes = 512 << 20;

  struct Entry {
    Key key;
    Pointer program;
  };

  std::size_t room_;
  std::list<Entry> recent_;  // The most recently used first.
  Key newest_;
};

}  // namespace netc
