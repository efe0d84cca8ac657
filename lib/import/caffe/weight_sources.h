#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "caffe/read/caffemodel.h"

namespace netc::caffe {

// A blob of a layer.
struct BlobId {
  LayerId layer = 0;
  Index index = 0;
};

// What the caller, the caffemodel and the prototxt hold for the layers of a net.
class WeightSources {
 public:
  // `model` may be null. All three must outlive this.
  WeightSources(const Net& net, const Caffemodel* model, const ModelOptions& options);

  bool has_caffemodel() const { return model_ != nullptr; }
  // The layer's stored blobs, else those written in the prototxt.
  std::span<const StoredBlob> blobs(LayerId layer) const;
  std::span<const Tensor> set_weights(LayerId layer) const { return layers_[layer].set; }
  bool is_stored(LayerId layer) const { return layers_[layer].stored != nullptr; }
  bool is_first_of_its_name(LayerId layer) const;

  // The param name under which the blob is shared. May be empty.
  std::string_view shared_name(BlobId blob) const;
  // The blob whose values this one takes: itself, or the sharer that wins. Nothing if no file has any.
  std::optional<BlobId> holder(BlobId blob) const;
  // The values of all the layer's blobs, in the shapes that they are held in.
  std::vector<Tensor> read_all(LayerId layer) const;

  // Of the stored layers that no layer of the net is named after: all, and those with blobs of these shapes.
  const std::vector<std::string_view>& unused() const { return unused_; }
  const std::vector<std::string_view>& unused_with(const std::vector<Shape>& shapes) const;

 private:
  struct Held {
    std::vector<Tensor> set;
    const StoredLayer* stored = nullptr;
    std::vector<StoredBlob> written;
  };

  // Of the sharers of a name, the highest wins. Negative if the blob has no values.
  Index precedence(BlobId blob) const;

  const Net& net_;
  const Caffemodel* model_;
  std::vector<Held> layers_;
  std::deque<std::string> written_bytes_;
  std::unordered_map<std::string_view, LayerId> first_by_name_;
  std::unordered_map<std::string_view, BlobId> winners_;  // By param name.
  std::vector<std::string_view> unused_;
  std::map<std::vector<Shape>, std::vector<std::string_view>> unused_by_shapes_;
};

// Without the axes of size 1, which the generations and forks add in different places.
Shape squeezed(Shape shape);

}  // namespace netc::caffe
