#pragma once

#include <string>
#include <vector>

#include "opencl/resources.h"
#include "planning/convolution.h"

namespace netc::opencl {

// The sums that a GPU's work-group, or a CPU's work-item, has at one time. See cl/convolve_tiles.cl for the rest.
struct Tile {
  Index rows = 1;
  Index columns = 1;
  Index depth = 1;
  Index row_quads = 1;
  Index column_quads = 1;
  Index slices = 1;

  Index group_size() const { return rows / 4 / row_quads * (columns / 4 / column_quads) * slices; }
  Index local_bytes() const { return 2 * depth * (rows + 4 + columns) * kFloatBytes; }
};

// A way to compute a convolution that is not depthwise.
struct Method {
  enum class Kind { kDirect, kVectorProduct, kWinograd, kWinogradBlocks };

  Kind kind = Kind::kDirect;
  Tile tile;
  Index splits = 1;  // Of the depth.
  int span = 0;
  Index block_patches = 0;
  double cycles = 0;  // An estimate of the time that passes.
  Index scratch_bytes = 0;

  // Tells it from the convolution's other methods.
  std::string name(const Convolution& conv) const;
};

// Those within the device's limits and the user's, the quickest first by estimate. There is at least one.
std::vector<Method> methods_for(const Convolution& conv, const Resources& resources);

// The cycles that pass while the device convolves in this way, launches included. It only has to rank the methods.
double estimate_cycles(const Convolution& conv, const Method& method, const Traits& traits);

// Whether each output pixel reads just the input pixel with its number.
bool is_pointwise(const Convolution& conv);

// Winograd's own, and the one that finds outliers.
inline Index plane_count(int span) { return Index{span} * span + 1; }

// How a convolution's outputs are covered by Winograd's patches.
struct Patches {
  Patches(const Convolution& conv, int span);

  Index side;
  Index down;  // In one image.
  Index across;
  Index count;
  Index planes;
};

// The grouped 1x1 convolution between Winograd's transforms, which work in vectors of so many lanes. It has no weights.
Convolution plane_products(const Convolution& conv, int span, Index lanes);

// A GPU's transforms take one channel each, for the sake of more work-items with fewer registers.
inline Index transform_lanes(const Traits& traits) { return traits.gpu_form ? 1 : traits.lanes; }

// The scratch memory of cl/winograd_blocks.cl, in floats.
struct Blocking {
  Blocking(const Convolution& conv, const Method& method, Index lanes);

  Index input_pitch;
  Index input_plane;
  Index product_plane;
  Index total;
};

}  // namespace netc::opencl
