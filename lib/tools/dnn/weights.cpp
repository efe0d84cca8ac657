#include "dnn/weights.h"

#include <algorithm>
#include <cstring>

#include "dnn/arrays.h"
#include "formats/formats.h"

namespace netc::dnn_core {
namespace {

Shape blob_shape(const ListedLayer& layer, std::size_t position, const Tensor& blob) {
  const Shape& shape = blob.shape();
  const bool is_product = layer.type == "InnerProduct";
  if (is_product && position == 0 && shape.size() > 2) return {blob.size() / shape.back(), shape.back()};
  if ((is_product && position > 0) || (layer.has_rows && shape.size() < 2)) return {1, blob.size()};
  return as_mat(shape);
}

bool are_the_same(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && std::memcmp(a.data(), b.data(), a.values().size_bytes()) == 0;
}

}  // namespace

std::vector<Tensor> Weights::of(const ListedLayer& layer) {
  if (!layer.has_weights) return {};
  const std::string& name = layer.source.name;
  const bool is_assigned = assigned_.contains(name);
  if (!is_assigned && !stored_) stored_ = importer_of(files_)->blobs(files_, {});
  std::vector<Tensor> blobs = (is_assigned ? assigned_ : *stored_)[name];
  for (std::size_t i = 0; i < blobs.size(); ++i) blobs[i] = blobs[i].reshaped(blob_shape(layer, i, blobs[i]));
  return blobs;
}

bool Weights::assign(const ListedLayer& layer, std::vector<Tensor> blobs) {
  if (std::ranges::equal(blobs, of(layer), are_the_same)) return false;
  if (!layer.has_weights) {
    fail(ErrorKind::kUsage,
         "the layer '{}' takes no weights, since they go only to the first of a name in Caffe's or Darknet's files",
         layer.name);
  }
  for (Tensor& blob : blobs) {
    if (!blob.has_values() || blob.size() == 0)
      fail(ErrorKind::kUsage, "a blob for the layer '{}' is empty", layer.name);
    blob = copy_of(blob);
  }
  // OpenCV's convolution has a bias only if it has a second blob.
  const Index outputs = parameter(layer.source, "/convolution_param/num_output", Index{0});
  if (blobs.size() == 1 && outputs > 0 && parameter(layer.source, "/convolution_param/bias_term", true))
    blobs.push_back(Tensor::filled({outputs}, 0));
  if (blobs.empty()) return assigned_.erase(layer.source.name) > 0;
  assigned_[layer.source.name] = std::move(blobs);
  return true;
}

}  // namespace netc::dnn_core
