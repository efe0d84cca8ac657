#include "netc/net_builder.h"

#include <algorithm>

#include "builder/graph_importer.h"
#include "builder/unfinished_net.h"
#include "graph/labels.h"
#include "graph/rule_checks.h"
#include "graph/statistics.h"

namespace netc {
namespace {

using Blob = NetBuilder::Blob;

Blob add_pooling(UnfinishedNet& net, const Blob& x, const layers::Pooling& p, const std::string& name, op::Pool op) {
  const UnfinishedNet::Heading heading{"Pooling",
                                       name,
                                       {x},
                                       {{"pool", names(op.method)[static_cast<int>(op.method)]},
                                        {"kernel", p.kernel},
                                        {"stride", p.stride},
                                        {"pad", p.pad},
                                        {"round_up", p.round_up}}};
  return net.add(heading, [&](NewLayer& layer) {
    if (p.kernel.empty()) {
      require(std::ranges::count(p.pad, 0) == std::ssize(p.pad), "it pools the whole image, and so takes no pad");
      op.bins = 1;
    } else {
      op.kernel = layer.spatial("kernel", p.kernel);
      op.strides = layer.spatial("stride", p.stride);
      op.pads = layer.spatial("pad", p.pad);
      op.round_up = p.round_up;
    }
    return layer.outputs(op, {layer.x()});
  });
}

Values scaled_and_shifted(NewLayer& layer, ValueId x, const layers::Normalization& p) {
  require(p.epsilon >= 0, "its epsilon is {}; make it 0 or more", p.epsilon);
  const Shape channels{layer.channels()};
  return {scale_and_shift(layer, x,
                          {layer.weights("scale", p.scale, channels), layer.weights("shift", p.shift, channels)})};
}

Values normalize_groups(NewLayer& layer, Index groups, const layers::Normalization& p) {
  const Index channels = layer.channels();
  require(groups > 0 && channels % groups == 0, "{} groups do not divide its {} channels", groups, channels);
  const ValueId grouped = layer.reshape(layer.x(), 1, 1, {groups, channels / groups});
  const ValueId standard = standardize_over(layer, grouped, axis_range(2, layer.rank(grouped)), p.epsilon);
  return scaled_and_shifted(layer, layer.reshape(standard, 1, 2, {channels}), p);
}

}  // namespace

NetBuilder::NetBuilder(std::string name, ChannelOrder layout, std::uint64_t seed)
    : net_(std::make_unique<UnfinishedNet>(std::move(name), layout, seed)) {}
NetBuilder::NetBuilder(NetBuilder&&) noexcept = default;
NetBuilder& NetBuilder::operator=(NetBuilder&&) noexcept = default;
NetBuilder::~NetBuilder() = default;

Blob NetBuilder::input(const std::string& name, const Shape& shape) {
  net_->add_input(name, shape);
  return name;
}

Shape NetBuilder::shape(const Blob& x) const { return net_->shape(x); }

Blob NetBuilder::convolution(const Blob& x, const layers::Convolution& p, const std::string& name) {
  const UnfinishedNet::Heading heading{p.transposed ? "Deconvolution" : "Convolution",
                                       name,
                                       {x},
                                       {{"outputs", p.outputs},
                                        {"kernel", p.kernel},
                                        {"stride", p.stride},
                                        {"pad", p.pad},
                                        {"dilation", p.dilation},
                                        {"groups", p.groups}}};
  return net_->add(heading, [&](NewLayer& layer) {
    Shape shape = layer.spatial("kernel", p.kernel);
    rules::require_sizes("kernel size", shape, shape.size(), 1);
    rules::require_sizes("number of outputs", {p.outputs}, 1, 1);
    const Index inputs = layer.channels();
    require(p.groups > 0 && inputs % p.groups == 0 && p.outputs % p.groups == 0,
            "{} groups do not divide its {} input and {} output channels", p.groups, inputs, p.outputs);
    shape.insert(shape.begin(), {p.transposed ? inputs : p.outputs, (p.transposed ? p.outputs : inputs) / p.groups});
    const op::Filter filter{layer.spatial("stride", p.stride), layer.spatial("pad", p.pad),
                            layer.spatial("dilation", p.dilation), p.groups};
    return layer.outputs(
        p.transposed ? Operator(op::ConvTranspose{filter}) : op::Conv{filter},
        {layer.x(), layer.weights("weights", p.weights, shape), layer.weights("bias", p.bias, {p.outputs})});
  });
}

Blob NetBuilder::fully_connected(const Blob& x, const layers::FullyConnected& p, const std::string& name) {
  return net_->add({"InnerProduct", name, {x}, {{"outputs", p.outputs}}}, [&](NewLayer& layer) {
    rules::require_sizes("number of outputs", {p.outputs}, 1, 1);
    Shape shape = layer.shape(layer.x());
    rules::require_axis(1, shape);
    shape[0] = p.outputs;
    const ValueId matrix = layer.transpose(layer.flatten(layer.weights("weights", p.weights, shape), 1), {1, 0});
    return layer.outputs(op::MatMul{1}, {layer.x(), matrix, layer.weights("bias", p.bias, {p.outputs})});
  });
}

Blob NetBuilder::max_pool(const Blob& x, const layers::Pooling& p, const std::string& name) {
  return add_pooling(*net_, x, p, name, {});
}

std::pair<Blob, Blob> NetBuilder::max_pool_with_indices(const Blob& x, const layers::Pooling& p,
                                                        const std::string& name) {
  const Blob maxima = add_pooling(*net_, x, p, name, {.mask = true});
  return {maxima, UnfinishedNet::second_top(maxima)};
}

Blob NetBuilder::average_pool(const Blob& x, const layers::Pooling& p, const std::string& name) {
  return add_pooling(*net_, x, p, name, {.method = op::Pooling::kAverage});
}

Blob NetBuilder::lrn(const Blob& x, const layers::Lrn& p, const std::string& name) {
  return net_->add({"LRN", name, {x}, {{"size", p.size}, {"alpha", p.alpha}, {"beta", p.beta}, {"k", p.k}}},
                   [&](NewLayer& layer) {
                     return layer.outputs(op::Lrn{p.size, p.alpha, p.beta, p.k}, layer.bottoms);
                   });
}

Blob NetBuilder::batch_norm(const Blob& x, const std::optional<layers::StoredStatistics>& statistics,
                            const layers::Normalization& p, const std::string& name) {
  return net_->add({"BatchNorm", name, {x}, {{"epsilon", p.epsilon}, {"stored_statistics", statistics.has_value()}}},
                   [&](NewLayer& layer) {
                     if (!statistics)
                       return scaled_and_shifted(layer, standardize_by_batch(layer, layer.x(), p.epsilon), p);
                     const Statistics stored{layer.weights("mean", statistics->mean, {layer.channels()}),
                                             layer.weights("variance", statistics->variance, {layer.channels()})};
                     return scaled_and_shifted(layer, standardize(layer, layer.x(), stored, p.epsilon), p);
                   });
}

Blob NetBuilder::group_norm(const Blob& x, Index groups, const layers::Normalization& p, const std::string& name) {
  return net_->add({"GroupNorm", name, {x}, {{"groups", groups}, {"epsilon", p.epsilon}}},
                   [&](NewLayer& layer) { return normalize_groups(layer, groups, p); });
}

Blob NetBuilder::instance_norm(const Blob& x, const layers::Normalization& p, const std::string& name) {
  return net_->add({"InstanceNorm", name, {x}, {{"epsilon", p.epsilon}}}, [&](NewLayer& layer) {
    const Shape axes = axis_range(2, layer.rank(layer.x()));
    require(!axes.empty(), "its input, {}, has no spatial axes", to_string(layer.shape(layer.x())));
    return scaled_and_shifted(layer, standardize_over(layer, layer.x(), axes, p.epsilon), p);
  });
}

Blob NetBuilder::relu(const Blob& x, float negative_slope, const std::string& name) {
  return net_->add({"ReLU", name, {x}, {{"negative_slope", negative_slope}}},
                   [&](NewLayer& layer) { return Values{layer.apply(layer.x(), Function::kRelu, negative_slope)}; });
}

Blob NetBuilder::prelu(const Blob& x, const Init& slopes, const std::string& name) {
  return net_->add({"PReLU", name, {x}}, [&](NewLayer& layer) {
    return Values{layer.combine(layer.x(), Function::kPrelu, layer.weights("slopes", slopes, {layer.channels()}), 1)};
  });
}

Blob NetBuilder::dropout(const Blob& x, float ratio, const std::string& name) {
  return net_->add({"Dropout", name, {x}, {{"ratio", ratio}}}, [&](NewLayer& layer) {
    require(ratio >= 0 && ratio < 1, "its ratio is {}; make it at least 0 and less than 1", ratio);
    return layer.bottoms;
  });
}

Blob NetBuilder::softmax(const Blob& x, std::optional<Index> axis, const std::string& name) {
  UnfinishedNet::Heading heading{"Softmax", name, {x}};
  if (axis) heading.parameters["axis"] = *axis;
  return net_->add(heading,
                   [&](NewLayer& layer) { return layer.outputs(op::Softmax{layer.axis_for(axis)}, layer.bottoms); });
}

Blob NetBuilder::concat(const std::vector<Blob>& parts, std::optional<Index> axis, const std::string& name) {
  UnfinishedNet::Heading heading{"Concat", name, parts};
  if (axis) heading.parameters["axis"] = *axis;
  return net_->add(heading, [&](NewLayer& layer) {
    require(!parts.empty(), "it has no parts; give it one or more");
    return Values{layer.concat(layer.bottoms, layer.axis_for(axis))};
  });
}

Blob NetBuilder::sum(const std::vector<Blob>& terms, const std::string& name) {
  return net_->add({"Sum", name, terms}, [&](NewLayer& layer) {
    require(!terms.empty(), "it has no terms; give it one or more");
    ValueId total = layer.x();
    for (std::size_t i = 1; i < terms.size(); ++i) {
      require(shape(terms[i]) == shape(terms[0]), "it cannot add {} to {}; give it blobs of one shape",
              to_string(shape(terms[i])), to_string(shape(terms[0])));
      total = layer.add(total, layer.bottoms[i]);
    }
    return Values{total};
  });
}

Blob NetBuilder::transpose(const Blob& x, const Shape& order, const std::string& name) {
  return net_->add({"Transpose", name, {x}, {{"order", order}}}, [&](NewLayer& layer) {
    Shape axes = order;
    for (Index& axis : axes) axis = resolve_axis(axis, shape(x));
    return Values{layer.order.take_in(layer, layer.transpose(layer.order.show(layer, layer.x()), axes))};
  });
}

Blob NetBuilder::pad(const Blob& x, const layers::Padding& p, const std::string& name) {
  const op::Padding mode = p.mode == layers::PadMode::kReflect ? op::Padding::kReflect
                           : p.mode == layers::PadMode::kEdge  ? op::Padding::kEdge
                                                               : op::Padding::kConstant;
  return net_->add(
      {"Pad",
       name,
       {x},
       {{"before", p.before}, {"after", p.after}, {"mode", names(mode)[static_cast<int>(mode)]}, {"value", p.value}}},
      [&](NewLayer& layer) {
        return layer.outputs(
            op::Pad{2, layer.spatial("pad before", p.before), layer.spatial("pad after", p.after), mode, p.value},
            layer.bottoms);
      });
}

Blob NetBuilder::accuracy(const Blob& scores, const Blob& labels, Index top_k, const std::string& name) {
  return net_->add({"Accuracy", name, {scores, labels}, {{"top_k", top_k}}}, [&](NewLayer& layer) {
    require(top_k >= 1 && top_k <= layer.channels(), "it cannot take the top {} of {} classes", top_k,
            layer.channels());
    const ValueId hits =
        Labels(layer, layer.x(), layer.order.show(layer, layer.bottoms[1]), 1).hits(layer, layer.x(), top_k);
    return Values{layer.mean(hits, axis_range(0, layer.rank(hits)), false)};
  });
}

Graph finish(const UnfinishedNet& net, const std::vector<std::string>& outputs) { return net.finish(outputs); }

}  // namespace netc
