#include "runtime/arena.h"

#include <algorithm>

#include "base/memory.h"

namespace netc {
namespace {

constexpr Index kMostSpareBytes = 128 << 20;

}  // namespace

float* Arena::take(Index floats) {
  if (taken_blocks_ == blocks_.size()) blocks_.emplace_back();
  Block& block = blocks_[taken_blocks_++];
  if (!block.memory || block.floats < floats) {
    block = {};
    block = {allocate_pages(floats), floats};
  }
  taken_floats_ += floats;
  return block.memory.get();
}

Arena& Arena::part(Index index) {
  parts_.resize(std::max<std::size_t>(parts_.size(), index + 1));
  return *std::next(parts_.begin(), index);
}

void Arena::rewind() {
  taken_blocks_ = taken_floats_ = 0;
  for (Arena& part : parts_) part.rewind();
}

Index Arena::held_bytes() const {
  Index bytes = 0;
  for (const Block& block : blocks_) bytes += block.floats * Index{sizeof(float)};
  for (const Arena& part : parts_) bytes += part.held_bytes();
  return bytes;
}

Index Arena::taken_bytes() const {
  Index bytes = taken_floats_ * Index{sizeof(float)};
  for (const Arena& part : parts_) bytes += part.taken_bytes();
  return bytes;
}

ArenaPool::Loan::Loan(ArenaPool& pool) : pool_(pool) {
  const std::scoped_lock lock(pool.mutex_);
  if (pool.idle_.empty()) pool.idle_.emplace_back();
  borrowed_.splice(borrowed_.end(), pool.idle_, pool.idle_.begin());
}

ArenaPool::Loan::~Loan() {
  if (arena().held_bytes() - arena().taken_bytes() > 2 * kMostSpareBytes) return;  // It grew for a much larger input.
  arena().rewind();
  const std::scoped_lock lock(pool_.mutex_);
  Index spare_bytes = 0;
  const auto surplus = std::ranges::find_if(
      pool_.idle_, [&](const Arena& other) { return (spare_bytes += other.held_bytes()) > kMostSpareBytes; });
  const auto latest = borrowed_.begin();
  borrowed_.splice(borrowed_.end(), pool_.idle_, surplus, pool_.idle_.end());  // They are freed outside the lock.
  pool_.idle_.splice(pool_.idle_.begin(), borrowed_, latest);
}

void ArenaPool::clear() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

}  // namespace netc
