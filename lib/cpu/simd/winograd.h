#pragma once

#include "cpu/simd/activation.h"
#include "planning/winograd.h"

// The transforms of Winograd's algorithm.
namespace netc::cpu::simd {

// A part of an image: element (y, x) of a patch is at data + (y - top) * row_stride + (x - left) * pixel_stride,
// for y from top to bottom and x from left to right. The rest of the patch lies outside the image.
template <class Float>
struct Patch {
  Float* data = nullptr;
  Index row_stride = 0;
  Index pixel_stride = 0;
  Index top = 0;
  Index bottom = 0;
  Index left = 0;
  Index right = 0;
};

// Writes span x span planes, each with the channels as whole vectors.
void transform_input(int span, const Patch<const float>& patch, Index channels, float* planes, Index plane_stride);

struct WinogradOutput {
  int span = 0;
  int side = 0;  // Of the outputs of one patch.
  Index channels = 0;
  const float* planes = nullptr;
  Index plane_stride = 0;
  const float* bias = nullptr;  // Whole vectors are read.
  Activation activation;
  Patch<float> output;          // With top and left 0.
  Patch<const float> residual;  // Likewise, or without data.
};

void transform_output(const WinogradOutput& job);

// Gives `count` floats, a whole number of vectors, of each of the span x span planes from as many of each tap.
struct WinogradWeights {
  int span = 0;
  int kernel = 0;
  const float* matrix = nullptr;  // span x kernel
  Index count = 0;
  const float* taps = nullptr;
  Index tap_stride = 0;
  float* planes = nullptr;
  Index plane_stride = 0;
};

void transform_weights(const WinogradWeights& job);

}  // namespace netc::cpu::simd
