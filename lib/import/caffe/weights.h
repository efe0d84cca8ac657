#pragma once

#include <functional>

#include "caffe/fillers.h"
#include "caffe/weight_sources.h"

namespace netc::caffe {

// The constants that a net's layers ask for. They start as shapes, and get values only once it is known which layers
// are needed.
class Weights {
 public:
  // All must outlive this.
  Weights(Graph& graph, const Net& net, const WeightSources& sources);

  const WeightSources& sources() const { return sources_; }

  // The layer's next blob. If it is shared, its owner may have given it another shape of the same size.
  ValueId declare(LayerId layer, const Shape& shape, const Filler& filler);
  // A constant that is no blob of the layer.
  ValueId declare_table(LayerId layer, const Shape& shape, std::function<Tensor()> make);
  // For a custom layer, which keeps whatever blobs the files hold for it.
  std::vector<Tensor> hand_over(LayerId layer);

  // Throws unless the values of these layers fit in the memory at hand.
  void require_memory(std::span<const LayerId> layers) const;

  // Throws unless the files give what the layer declared. Tells whether it takes values from its fillers, which without
  // `allow_random` only exact ones may give, and not if they would erase the layer's input.
  bool match(LayerId layer, bool allow_random);
  // The error for a layer that nothing gives weights to.
  Error missing(LayerId layer);

  // Has `load` read each stored matrix that only a Transpose needs straight into that node's result, and drop the node.
  void transpose_on_load();
  // Gives a matched layer's constants their values. Throws if they are damaged or not finite.
  void load(LayerId layer);
  // The same check for the values that files hold, without keeping them.
  void inspect(LayerId layer) const;
  // A matched layer's blobs as Caffe would hold them: unchecked, and zeros where nothing gives others.
  std::vector<Tensor> as_in_caffe(LayerId layer, bool wants_values) const;

 private:
  struct Blob {
    ValueId value = 0;
    Shape shape;
    Filler filler;
  };
  struct Table {
    ValueId value = 0;
    std::function<Tensor()> make;
  };
  struct Declared {
    std::vector<Blob> blobs;
    std::vector<Table> tables;
    bool is_handed_over = false;
  };

  std::vector<Shape> shapes_of(LayerId layer) const;
  void match_shapes(LayerId layer) const;
  Tensor read(BlobId holder, const Shape& shape) const;
  // False if the blob does not suit that.
  bool load_transposed(ValueId value, BlobId holder);

  Graph& graph_;
  const Net& net_;
  const WeightSources& sources_;
  std::vector<Declared> layers_;
  std::unordered_map<std::string_view, Blob> shared_;  // The owners, by param name.
  std::unordered_map<ValueId, Node*> transposers_;     // By the matrix that they read.
  std::size_t suggestions_ = 0;
};

// Tells the user which layers take values from their fillers.
std::string filled_note(const std::vector<std::string_view>& layers, bool are_random);

}  // namespace netc::caffe
