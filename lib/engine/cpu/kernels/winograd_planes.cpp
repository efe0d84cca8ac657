#include "cpu/kernels/winograd_planes.h"

#include <numeric>

namespace netc::cpu {
namespace {

class FloatPlanes : public PlaneArithmetic {
 public:
  explicit FloatPlanes(const Convolution& conv) : taps_(conv.group_inputs()) {
    std::iota(taps_.begin(), taps_.end(), 0);
  }

  void pack(simd::WinogradWeights job, const Panel& panel, Range inputs, float* packed) const override {
    job.planes = packed + Index{job.span} * job.span * std::ssize(taps_) * panel.start + inputs.begin * panel.width;
    job.plane_stride = std::ssize(taps_) * panel.width;
    simd::transform_weights(job);
  }

  Index inputs_at_once() const override { return 16; }

  float transform(const simd::WinogradInput& job, float* /*scratch*/) const override {
    return simd::transform_input(job);
  }

  void multiply(simd::DenseProduct product, simd::Sums sums) const override {
    product.taps = taps_;
    simd::multiply_dense(product, sums);
  }

 private:
  std::vector<Index> taps_;
};

// Each plane of each patch has scales of its own, since the planes differ greatly in size.
class Int16Planes : public PlaneArithmetic {
 public:
  Int16Planes(const Convolution& conv, int span, const Machine& machine)
      : segments_(plane_segments(conv, span)),
        span_(span),
        float_stride_(staggered(segments_.channels(0).size())),
        unit_(segments_.unit_for(conv.group_outputs(), machine)) {}

  void pack(simd::WinogradWeights job, const Panel& panel, Range inputs, float* packed) const override {
    const auto floats = std::make_unique_for_overwrite<float[]>(span_ * span_ * job.count);
    job.planes = floats.get();
    job.plane_stride = job.count;
    simd::transform_weights(job);
    pack_segments(segments_, panel, inputs, span_ * span_, floats.get(), packed);
  }

  Index inputs_at_once() const override { return segments_.length(); }

  Index scratch_floats() const override { return span_ * span_ * float_stride_; }

  // A segment at a time, so that its floats stay in the first-level cache.
  float transform(const simd::WinogradInput& job, float* scratch) const override {
    simd::WinogradInput part = job;
    part.planes = scratch;
    part.plane_stride = float_stride_;
    float energy = 0;
    for (Index segment = 0; segment < segments_.count(); ++segment) {
      const Range channels = segments_.channels(segment);
      part.channels = channels.size();
      if (job.patch.data != nullptr) part.patch.data = job.patch.data + channels.begin;
      energy += simd::transform_input(part);
      // Among them are the planes that a short patch lacks, which nothing reads.
      simd::quantize_rows({.rows = (job.across.planes - 1) * span_ + job.down.planes,
                           .values = channels.size(),
                           .input = scratch,
                           .input_stride = float_stride_,
                           .output = job.planes + segments_.start(segment),
                           .output_stride = job.plane_stride,
                           .corrects = unit_ == simd::Int16Unit::kVnniAndAdders});
    }
    return energy;
  }

  void multiply(simd::DenseProduct product, simd::Sums sums) const override {
    if (segments_.count() == 1) return simd::multiply_int16(product, {segments_.words(0), unit_}, sums);
    // A plane at a time, so that the weights are read in order.
    const simd::DenseProduct::Repeats planes = std::exchange(product.repeats, {});
    const Range calls{0, planes.count * segments_.count()};
    for (Index call = 0; call < calls.end; ++call) {
      const Index plane = call / segments_.count();
      const Index segment = call % segments_.count();
      const Range ahead = Range{0, product.lookahead.floats}.piece(call, calls.end);
      const Range claims = Range{0, std::ssize(product.claims.places)}.piece(call, calls.end);
      simd::DenseProduct part = product;
      part.input += plane * planes.input + segments_.start(segment);
      part.weights += plane * planes.weights + segments_.start(segment) * product.weight_stride;
      part.lookahead = {product.lookahead.from + ahead.begin, ahead.size()};
      part.claims.places = product.claims.places.subspan(claims.begin, claims.size());
      simd::Sums stage = sums;
      stage.output += plane * planes.output;
      if (segment > 0) {
        stage.start = stage.output;
        stage.start_stride = stage.output_stride;
      }
      simd::multiply_int16(part, {segments_.words(segment), unit_}, stage);
    }
  }

 private:
  Segments segments_;
  Index span_;
  Index float_stride_;
  simd::Int16Unit unit_;
};

}  // namespace

std::unique_ptr<PlaneArithmetic> make_plane_arithmetic(const Convolution& conv, WinogradForm form,
                                                       const Machine& machine) {
  if (form.type == NumberType::kFp32) return std::make_unique<FloatPlanes>(conv);
  return std::make_unique<Int16Planes>(conv, form.span, machine);
}

}  // namespace netc::cpu
