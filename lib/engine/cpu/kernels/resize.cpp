#include <vector>

#include "cpu/kernels/spatial.h"
#include "cpu/simd/plane.h"

namespace netc::cpu {
namespace {

using simd::Sample;

std::vector<Sample> samples_of(op::Sampling sampling, Index inputs, Index outputs) {
  std::vector<Sample> samples;
  for (Index i = 0; i < outputs; ++i) {
    if (sampling == op::Sampling::kNearest) {
      samples.push_back({i * inputs / outputs, i * inputs / outputs, 0});
      continue;
    }
    const Index steps = std::max<Index>(outputs - 1, 1);
    const Index low = i * (inputs - 1) / steps;
    const float share = static_cast<float>(i * (inputs - 1) % steps) / static_cast<float>(steps);
    samples.push_back({low, std::min(low + 1, inputs - 1), share});
  }
  return samples;
}

class Resize : public Kernel {
 public:
  Resize(op::Sampling sampling, const Layout& input, const Layout& output, const Machine& machine)
      : rows_(samples_of(sampling, input.height, output.height)),
        columns_(samples_of(sampling, input.width, output.width)),
        row_floats_(input.width * input.channels) {
    traits_ = {.name = sampling == op::Sampling::kNearest ? "nearest resize" : "bilinear resize",
               .cycles = static_cast<double>(output.pixels() * (2 + 2 * machine.vectors(output.channels))),
               .rows = {.taps = input.height, .stride = 0}};
  }

  Index prepare(Index /*images*/, Index /*rows*/) override { return Scratch::bytes<float>(row_floats_); }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch scratch) const override {
    const Image& input = inputs[0];
    const simd::Destination blended{scratch.take<float>(row_floats_), input.channels};
    for_each_row(tile, [&](Index image, Index y) {
      simd::Source row{input.at(image, rows_[y].low), input.pixel_stride};
      if (rows_[y].share != 0) {
        simd::blend(row, {input.at(image, rows_[y].high), input.pixel_stride}, rows_[y].share, blended,
                    {input.width, input.channels});
        row = blended;
      }
      simd::resample(row, columns_, {output.at(image, y), output.pixel_stride}, input.channels);
    });
  }

 private:
  std::vector<Sample> rows_;
  std::vector<Sample> columns_;
  Index row_floats_;
};

}  // namespace

KernelPtr make_resize(op::Sampling sampling, const Layout& input, const Layout& output, const Machine& machine) {
  return std::make_unique<Resize>(sampling, input, output, machine);
}

}  // namespace netc::cpu
