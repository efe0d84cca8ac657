#pragma once

#include "caffe/coordinates.h"
#include "caffe/layer_types.h"
#include "caffe/weights.h"
#include "importer/messages.h"

namespace netc::caffe {

// What the layers of one net share while they are lowered.
struct Surroundings {
  Graph& graph;
  const ModelOptions& options;
  Weights& weights;
  Coordinates coordinates{graph};
};

// A layer as its lowering sees it: a builder that also knows its parameters, bottoms and weights.
class Layer : public Builder {
 public:
  Layer(Surroundings& surroundings, LayerId id, const NetLayer& source, Values bottoms)
      : Builder(surroundings.graph, {id}),
        surroundings_(surroundings),
        id_(id),
        written_(source),
        bottoms_(std::move(bottoms)) {}

  const pb::LayerParameter& definition() const { return written_.definition; }
  const Fields& fields() const { return written_.fields; }
  // Only of a format that has its own.
  const Parameters& parameters() const { return *written_.parameters; }
  const SourceLayer& source() const { return graph().layers[id_]; }
  const ModelOptions& options() const { return surroundings_.options; }
  Coordinates& coordinates() { return surroundings_.coordinates; }
  bool is_training() const {
    return definition().has_phase() ? definition().phase() == pb::TRAIN : options().phase == Phase::kTrain;
  }

  const Values& bottoms() const { return bottoms_; }
  ValueId bottom(Index index = 0) const { return bottoms_[index]; }
  Index bottom_count() const { return std::ssize(bottoms_); }
  Index top_count() const { return definition().top_size(); }

  // The layer's next blob, in Caffe's order and shape.
  ValueId weights(const Shape& blob_shape, const Filler& filler);
  // The same if `is_learned`, else zeros.
  ValueId bias(Index size, const pb::FillerParameter& filler, bool is_learned);
  ValueId zeros(Index size);
  // A constant that is made only if it is needed. It may be as large as weights.
  ValueId table(const Shape& shape, std::function<Tensor()> make) {
    return surroundings_.weights.declare_table(id_, shape, std::move(make));
  }
  // Of the blobs that the files hold for this layer, which tell some forks' layers apart.
  std::vector<Shape> given_shapes() const;
  // Their values, for a layer that keeps them itself.
  std::vector<Tensor> given_blobs() { return surroundings_.weights.hand_over(id_); }

  // Says that in Caffe the tops share the first bottom's memory.
  void share_memory() { shares_memory_ = true; }
  bool shares_memory() const { return shares_memory_; }

  // Tells the user of something odd, if the layer is needed.
  void warn(Diagnostic warning) { warnings_.push_back(std::move(warning)); }
  const std::vector<Diagnostic>& warnings() const { return warnings_; }
  // Refuses the layer unless only its shapes are wanted, which still follow.
  void refuse_values(Diagnostic refusal) { refusal_ = std::move(refusal); }
  const std::optional<Diagnostic>& refusal() const { return refusal_; }

 private:
  Surroundings& surroundings_;
  LayerId id_;
  const NetLayer& written_;
  Values bottoms_;
  bool shares_memory_ = false;
  std::vector<Diagnostic> warnings_;
  std::optional<Diagnostic> refusal_;
};

// An LRN whose sums are over a square of pixels in each channel.
ValueId normalize_within_channels(Builder& build, ValueId x, const op::Lrn& norm);

// A repeated field of integers.
template <class Repeated>
Shape to_shape(const Repeated& sizes) {
  return {sizes.begin(), sizes.end()};
}

}  // namespace netc::caffe
