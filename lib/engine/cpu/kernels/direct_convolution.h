#pragma once

#include "cpu/kernels/panels.h"
#include "cpu/simd/product.h"

namespace netc::cpu {

inline constexpr Index kMostBlockPixels = 256;  // That meet one block of weights.

// For panels of at most so many vectors.
inline Index partial_sums_bytes(const Convolution& conv, Index most_vectors, const Machine& machine) {
  return kMostBlockPixels * std::min(machine.vectors(conv.group_outputs()), most_vectors) * machine.lanes * kFloatBytes;
}

// With one multiply-add in fp32 for each input and vector of outputs.
inline Estimate estimate_plain_product(const Convolution& conv, const Machine& machine) {
  constexpr Index kFinishDepth = 4;  // Starting and finishing a sum costs as much as this many more inputs.
  const Index depth = conv.taps() * conv.group_inputs();
  const Index vectors = conv.groups * machine.vectors(conv.group_outputs());
  return {static_cast<double>(conv.output.pixels() * vectors) * static_cast<double>(depth + kFinishDepth) / 2,
          depth * vectors * machine.lanes * kFloatBytes};
}

// Of the rows of all windows, about.
inline double share_of_rows_inside(const Convolution& conv) {
  const Index outside = 2 * conv.y.taps - conv.y.taps_inside(0, conv.input.height).size() -
                        conv.y.taps_inside(conv.output.height - 1, conv.input.height).size();
  return 1 - static_cast<double>(outside) / static_cast<double>(conv.y.taps * (conv.output.height + 1));
}

// A product of the pixels' windows, read in place, with panels of weights. Each kind of product derives from this.
class DirectConvolution : public Kernel {
 public:
  Index prepare(Index images, Index rows) override;
  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const final;

 protected:
  // One tile, and one group of its input.
  struct Work {
    const float* input = nullptr;
    float* output;
    const float* residual;
    Index residual_stride;
    float* partial_sums;
    Scratch scratch;  // What a derived class has asked for.
    const Tile& tile;
    Index direction;

    Index first_of(Range range) const { return direction > 0 ? range.begin : range.end - 1; }
  };

  struct Form {
    std::string_view name;
    Estimate estimate;
    Index group_stride = 0;  // In the input.
    bool sums_in_stages = true;
    Index piece_pixels = 1;  // That tiles never part.
  };

  DirectConvolution(const Convolution& conv, const Machine& machine, std::vector<Panel> panels, const Form& form);

  // Comes before the products of one group, whose input has so many images and rows.
  virtual void start_group(const Work& /*work*/, Index /*images*/, Index /*rows*/) const {}
  virtual void multiply(const Work& work, const Panel& panel, Range pixels) const = 0;

  // The first stage starts from the bias, and the last one finishes into the output.
  simd::Sums sums(const Work& work, const Panel& panel, Range pixels, bool is_first, bool is_last) const;
  // Where each pixel's window starts, in the order to take them.
  std::span<const Index> windows(const Work& work, Range pixels) const {
    return std::span(windows_).subspan(work.direction > 0 ? pixels.begin : windows_.size() - pixels.end, pixels.size());
  }
  // Where a tap lies in a window.
  Index tap_offset(Index tap) const {
    return conv_.input.offset(0, tap / conv_.x.taps * conv_.y.dilation, tap % conv_.x.taps * conv_.x.dilation);
  }

  Convolution conv_;
  Machine machine_;
  std::vector<Panel> panels_;

 private:
  Range pixels_of(Range pieces) const;

  Index group_stride_;
  Index piece_pixels_;
  Index partial_floats_;
  std::vector<Index> windows_;  // For each pixel of a tile; then the same backwards.
};

}  // namespace netc::cpu
