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

}  // namespace

KernelPtr make_resize(op::Sampling sampling, const Layout& input, const Layout& output, const Machine& machine) {
  const std::vector<Sample> rows = samples_of(sampling, input.height, output.height);
  const std::vector<Sample> columns = samples_of(sampling, input.width, output.width);
  const auto resize = [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float* scratch) {
    const Image& from = inputs[0];
    const simd::Destination blended{scratch, from.channels};
    for_each_row(tile, [&](Index image, Index y) {
      simd::Source row{from.at(image, rows[y].low), from.pixel_stride};
      if (rows[y].share != 0) {
        simd::blend(row, {from.at(image, rows[y].high), from.pixel_stride}, rows[y].share, blended,
                    {from.width, from.channels});
        row = blended;
      }
      simd::resample(row, columns, {to.at(image, y), to.pixel_stride}, from.channels);
    });
  };
  const Traits traits{.name = sampling == op::Sampling::kNearest ? "nearest resize" : "bilinear resize",
                      .cycles = static_cast<double>(output.pixels() * (2 + 2 * machine.vectors(output.channels))),
                      .rows = {.taps = input.height, .stride = 0}};
  return kernel_of(traits, resize, input.width * input.channels);
}

}  // namespace netc::cpu
