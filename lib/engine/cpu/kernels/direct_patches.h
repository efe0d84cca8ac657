#pragma once

#include <mutex>
#include <vector>

#include "cpu/kernels/panels.h"

namespace netc::cpu {

// Convolves directly the patches that Winograd's algorithm would spoil (see kOutlierRatio). Most inputs have none, so
// its weights are packed only when the first one comes.
class DirectPatches {
 public:
  // The convolution and the panels must outlive it.
  DirectPatches(const Convolution& conv, const std::vector<Panel>& panels, Index side, WeightCache<> cache);

  Index scratch_floats() const { return span_ * span_ * conv_.group_inputs(); }

  // Writes the panel's channels of the side x side outputs from (y, x) on, as far as they lie in the image.
  void convolve(std::span<const Image> inputs, const Image& output, Index image, Index y, Index x, const Panel& panel,
                float* scratch) const;

 private:
  void pack() const;

  const Convolution& conv_;
  const std::vector<Panel>& panels_;
  Index side_;
  Index span_;
  mutable WeightCache<> cache_;
  mutable std::mutex packing_;
  mutable std::vector<Index> pixels_;  // These two are offsets in the scratch memory.
  mutable std::vector<Index> taps_;
  mutable Tensor weights_;
};

}  // namespace netc::cpu
