#include "caffe/fillers.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/random_weights.h"
#include "importer/messages.h"

namespace netc::caffe {
namespace {

Index size_without_axis(const Shape& shape, Index axis) {
  return element_count(shape) / (axis < std::ssize(shape) ? shape[axis] : 1);
}

float fan(const Shape& shape, const pb::FillerParameter& filler) {
  const auto in = static_cast<float>(size_without_axis(shape, 0));
  const auto out = static_cast<float>(size_without_axis(shape, 1));
  if (filler.variance_norm() == pb::FillerParameter::AVERAGE) return (in + out) / 2;
  return filler.variance_norm() == pb::FillerParameter::FAN_OUT ? out : in;
}

void fill_bilinear(Tensor& tensor) {
  const Shape& shape = tensor.shape();
  require(shape.size() == 4 && shape[2] == shape[3], "a bilinear filler needs square filters, not {}",
          to_string(shape));
  const Index side = shape[3];
  const auto tent = [&](Index position) {
    return 1 - std::abs(static_cast<double>(position) - static_cast<double>(side - 1) / 2) /
                   static_cast<double>(ceil_div(side, 2));
  };
  Index i = 0;
  for (float& value : tensor.writable()) {
    value = static_cast<float>(tent(i % side) * tent(i / side % side));
    ++i;
  }
}

void normalize_rows(std::span<float> values, Index length) {
  for (; !values.empty(); values = values.subspan(length)) {
    const float sum = std::accumulate(values.begin(), values.begin() + length, 0.0F);
    for (float& value : values.first(length)) value /= sum;
  }
}

const pb::FillerParameter* if_written(const pb::FillerParameter& field) {
  return &field == &pb::FillerParameter::default_instance() ? nullptr : &field;
}

}  // namespace

Filler weight_filler(const pb::FillerParameter& field, std::optional<float> otherwise) {
  return {if_written(field), otherwise};
}

Filler bias_filler(const pb::FillerParameter& field) { return {if_written(field), 0.0F, true}; }

Tensor fill(const Shape& shape, const Filler& filler, std::uint64_t seed) {
  if (filler.written == nullptr && filler.otherwise) return Tensor::filled(shape, *filler.otherwise);
  const pb::FillerParameter& written =
      filler.written == nullptr ? pb::FillerParameter::default_instance() : *filler.written;
  const std::string type = filler.written == nullptr ? "xavier" : written.type();
  if (type == "constant" || element_count(shape) == 0) return Tensor::filled(shape, written.value());

  Tensor tensor = Tensor::uninitialized(shape);
  Draws draws(seed);
  const auto each = [&](auto draw) { std::ranges::generate(tensor.writable(), draw); };
  if (type == "bilinear") {
    fill_bilinear(tensor);
  } else if (type == "uniform") {
    each([&] { return draws.uniform(written.min(), written.max()); });
  } else if (type == "positive_unitball") {
    each([&] { return draws.uniform(0x1p-24F, 1); });
    normalize_rows(tensor.writable(), size_without_axis(shape, 0));
  } else if (type == "gaussian") {
    const auto outputs = static_cast<float>(shape.empty() ? 1 : shape[0]);
    const auto is_kept = [&] {
      return written.sparse() < 0 || draws.uniform(0, outputs) < static_cast<float>(written.sparse());
    };
    each([&] { return is_kept() ? draws.normal(written.mean(), written.std()) : 0.0F; });
  } else if (type == "msra") {
    fill_msra(tensor, fan(shape, written), draws);
  } else {  // Xavier, which also stands in for a fork's own fillers.
    fill_xavier(tensor, fan(shape, written), draws);
  }
  return tensor;
}

}  // namespace netc::caffe
