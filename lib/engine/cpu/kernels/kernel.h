#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "base/memory.h"
#include "base/shape.h"
#include "cpu/machine.h"

namespace netc::cpu {

// Memory may hold only some of the rows: `data` is where offset `origin` lies.
struct Image : Layout {
  float* data = nullptr;
  Index origin = 0;

  float* at(Index image, Index y, Index x = 0) const { return data + (offset(image, y, x) - origin); }
};

// A piece of a kernel's output. With several images, it has all their rows.
struct Tile {
  Range images;
  Range rows;
  Range parts;
  Index pieces_before = 0;  // Of its first row step, which another tile has.
  Index pieces_after = 0;   // Of its last.
  // Another core has the rows after these. The processor fetches far ahead of a loop, and would take them from it,
  // so a kernel that can should start at its last pixel.
  bool backwards = false;

  bool contested = false;  // Other cores may have the output's memory in their caches.
  // Only there are the input and the output whole blobs. Within a chain they are bands, which stay in the cache.
  bool starts_chain = false;
  bool ends_chain = false;

  // The index-th of `count` things, in the order to take them.
  Index in_turn(Index index, Index count) const { return backwards ? count - 1 - index : index; }
};

// What the scheduler needs to know to cut a kernel's work into tiles.
struct Traits {
  std::string name;
  double cycles = 0;          // For the whole output, with the data in cache.
  Index weight_bytes = 0;     // Read once for each tile.
  double pass_cycles = 0;     // More for each such reading, which no arithmetic hides.
  Index parts = 1;            // Independent shares of each row's work.
  Index row_step = 1;         // Tiles start at multiples of this row.
  Index step_pieces = 1;      // Into which a row step can be cut, from left to right.
  double last_step_work = 1;  // Of an image's last row step, against the others.
  Index least_pixels = 1;     // Smaller tiles are slower.
  WindowAxis rows;            // Into the first input. The others are read at the output's own positions.
  Index enlarges = 1;         // So many of the output's rows are one position of `rows`.
  bool scatters = false;      // It writes elsewhere than its output's layout says, and so cannot feed a chain.
  Index overwritable = -1;    // An input that may be the output too.
};

// Hands out pieces of one thread's scratch memory.
class Scratch {
 public:
  explicit Scratch(std::byte* memory) : next_(memory) {}

  template <class T>
  static Index bytes(Index count) {
    return round_up(count * Index{sizeof(T)}, kAlignmentBytes);
  }

  template <class T>
  T* take(Index count) {
    T* piece = reinterpret_cast<T*>(next_);
    next_ += bytes<T>(count);
    return piece;
  }

 private:
  std::byte* next_;
};

// Computes any tile of its output, with the same bits however the tiles are cut.
class Kernel {
 public:
  virtual ~Kernel() = default;

  const Traits& traits() const { return traits_; }
  // Gets ready for tiles up to this size, and returns the bytes of scratch memory that one needs.
  virtual Index prepare(Index /*images*/, Index /*rows*/) { return 0; }
  virtual void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const = 0;

 protected:
  Traits traits_;
};

using KernelPtr = std::unique_ptr<Kernel>;

// A kernel that runs body(inputs, output, tile, scratch), with so many floats of scratch memory for any tile.
template <class Body>
KernelPtr kernel_of(const Traits& traits, const Body& body, Index scratch_floats = 0) {
  struct Simple final : Kernel {
    Simple(const Traits& all, const Body& own, Index count) : body(own), floats(count) { traits_ = all; }

    Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(floats); }
    void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
      body(inputs, output, tile, scratch.take<float>(floats));
    }

    Body body;
    Index floats;
  };
  return std::make_unique<Simple>(traits, body, scratch_floats);
}

// Calls body(image, y) for each row of the tile.
template <class Body>
void for_each_row(const Tile& tile, const Body& body) {
  for (Index image = tile.images.begin; image < tile.images.end; ++image) {
    for (Index y = tile.rows.begin; y < tile.rows.end; ++y) body(image, y);
  }
}

}  // namespace netc::cpu
