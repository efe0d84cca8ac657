#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "netc/model.h"

namespace netc {

// Where the channels are in a blob of three or more axes: second, or last.
enum class ChannelOrder { kNchw, kNhwc };

// Seeded values. n is the number of weights that share an index on the first axis.
enum class Random {
  kXavier,  // Uniform, with a variance of 1 / n.
  kMsra,    // Normal, with a variance of 2 / n.
};

// A layer's weights: seeded, one value for all, or these values, of which the builder takes a copy.
using Init = std::variant<Random, float, Tensor>;

// The layers' parameters. A list has a value for each spatial axis, or one for all.
namespace layers {

struct Convolution {
  Index outputs = 0;
  Shape kernel;
  Shape stride = {1};
  Shape pad = {0};
  Shape dilation = {1};
  Index groups = 1;
  bool transposed = false;
  Init weights =
      Random::kXavier;  // Outputs, inputs per group, kernel. If transposed: inputs, outputs per group, kernel.
  Init bias = 0.0F;
};

struct FullyConnected {
  Index outputs = 0;
  Init weights = Random::kXavier;  // Outputs, values of an item.
  Init bias = 0.0F;
};

struct Pooling {
  Shape kernel;  // If empty, the whole image.
  Shape stride = {1};
  Shape pad = {0};
  bool round_up = true;  // Keeps a last window that hangs over the edge, as Caffe does.
};

struct Lrn {
  Index size = 5;
  float alpha = 1e-4F;
  float beta = 0.75F;
  float k = 1;
};

// What the normalisations share. Each weight has a value for each channel.
struct Normalization {
  float epsilon = 1e-5F;
  Init scale = 1.0F;
  Init shift = 0.0F;
};

struct StoredStatistics {
  Init mean = 0.0F;
  Init variance = 1.0F;
};

enum class PadMode { kConstant, kReflect, kEdge };

struct Padding {
  Shape before;
  Shape after;
  PadMode mode = PadMode::kConstant;
  float value = 0;
};

}  // namespace layers

class UnfinishedNet;

// Makes a net in code. Each call adds a layer, and gives the name of its blob: `name`, or else one such as "relu2".
// A call that throws adds nothing. Shapes, axes and given weights follow the layout, and a negative axis counts from
// the back.
class NETC_API NetBuilder {
 public:
  using Blob = std::string;

  explicit NetBuilder(std::string name = {}, ChannelOrder layout = ChannelOrder::kNchw, std::uint64_t seed = 0);
  NetBuilder(NetBuilder&&) noexcept;
  NetBuilder& operator=(NetBuilder&&) noexcept;
  ~NetBuilder();

  // A run may bring another shape of the same rank.
  Blob input(const std::string& name, const Shape& shape);
  Shape shape(const Blob& x) const;

  Blob convolution(const Blob& x, const layers::Convolution& p, const std::string& name = {});
  Blob fully_connected(const Blob& x, const layers::FullyConnected& p, const std::string& name = {});

  // These take images, with four axes.
  Blob max_pool(const Blob& x, const layers::Pooling& p, const std::string& name = {});
  // Also gives "<name>_indices", with each maximum's row * width + column.
  std::pair<Blob, Blob> max_pool_with_indices(const Blob& x, const layers::Pooling& p, const std::string& name = {});
  Blob average_pool(const Blob& x, const layers::Pooling& p, const std::string& name = {});
  Blob lrn(const Blob& x, const layers::Lrn& p = {}, const std::string& name = {});

  // Without stored statistics, it uses those of each run's batch.
  Blob batch_norm(const Blob& x, const std::optional<layers::StoredStatistics>& statistics = layers::StoredStatistics{},
                  const layers::Normalization& p = {}, const std::string& name = {});
  Blob group_norm(const Blob& x, Index groups, const layers::Normalization& p = {}, const std::string& name = {});
  Blob instance_norm(const Blob& x, const layers::Normalization& p = {}, const std::string& name = {});

  Blob relu(const Blob& x, float negative_slope = 0, const std::string& name = {});
  Blob prelu(const Blob& x, const Init& slopes = 0.25F, const std::string& name = {});
  // Hands its input on, as in any trained net.
  Blob dropout(const Blob& x, float ratio = 0.5F, const std::string& name = {});

  // Without an axis, these two work along the channels.
  Blob softmax(const Blob& x, std::optional<Index> axis = {}, const std::string& name = {});
  Blob concat(const std::vector<Blob>& parts, std::optional<Index> axis = {}, const std::string& name = {});
  Blob sum(const std::vector<Blob>& terms, const std::string& name = {});
  // Axis i of the result is axis order[i] of x.
  Blob transpose(const Blob& x, const Shape& order, const std::string& name = {});
  Blob pad(const Blob& x, const layers::Padding& p, const std::string& name = {});
  // The share of the labels whose class is among the best `top_k` scores along the channels.
  Blob accuracy(const Blob& scores, const Blob& labels, Index top_k = 1, const std::string& name = {});

  // Its outputs are the blobs that the options name, or else those that no layer reads. Building may go on afterwards.
  Model build(const ModelOptions& options = {}) const;

 private:
  std::unique_ptr<UnfinishedNet> net_;
};

}  // namespace netc
