#pragma once

#include <memory>

#include "cpu/kernels/winograd_method.h"
#include "cpu/simd/product.h"

namespace netc::cpu {

// How Winograd's planes are held and multiplied, in one element type.
class PlaneArithmetic {
 public:
  virtual ~PlaneArithmetic() = default;

  // Transforms some inputs of a panel's weights into their place among all the packed ones. That sets the job's planes.
  virtual void pack(simd::WinogradWeights job, const Panel& panel, Range inputs, float* packed) const = 0;
  virtual Index inputs_at_once() const = 0;

  virtual Index scratch_floats() const { return 0; }

  // As simd::transform_input().
  virtual float transform(const simd::WinogradInput& job, float* scratch) const = 0;
  // That sets the product's taps.
  virtual void multiply(simd::DenseProduct product, simd::Sums sums) const = 0;
};

std::unique_ptr<PlaneArithmetic> make_plane_arithmetic(const Convolution& conv, WinogradForm form,
                                                       const Machine& machine);

}  // namespace netc::cpu
