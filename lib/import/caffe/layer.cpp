#include "caffe/layer.h"

namespace netc::caffe {

ValueId Layer::weights(const Shape& blob_shape, const Filler& filler) {
  const ValueId value = surroundings_.weights.declare(id_, blob_shape, filler);
  return shape(value) == blob_shape ? value : reshape(value, 0, rank(value), blob_shape);
}

ValueId Layer::bias(Index size, const pb::FillerParameter& filler, bool is_learned) {
  return is_learned ? weights({size}, bias_filler(filler)) : zeros(size);
}

ValueId Layer::zeros(Index size) {
  return table({size}, [size] { return Tensor::filled({size}, 0); });
}

std::vector<Shape> Layer::given_shapes() const {
  const WeightSources& sources = surroundings_.weights.sources();
  std::vector<Shape> shapes = map_each(sources.blobs(id_), [&](const StoredBlob& blob) { return blob.shape(); });
  const std::span<const Tensor> set = sources.set_weights(id_);
  for (std::size_t i = shapes.size(); i < set.size(); ++i) shapes.push_back(set[i].shape());
  return shapes;
}

}  // namespace netc::caffe
