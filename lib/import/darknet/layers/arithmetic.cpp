#include <limits>

#include "darknet/layers.h"

namespace netc::darknet {
namespace {

// A larger map is sampled, as in Darknet's ResNets. Channels that x lacks are dropped, and those that y lacks are 0.
ValueId fitted_to(Builder& b, ValueId y, ValueId x) {
  if (const Index stride = b.size(y, 3) / b.size(x, 3); stride > 1)
    y = b.node(op::Pool{op::Pooling::kMax, {1, 1}, {stride, stride}, {0, 0}, false}, {y});
  const Index surplus = b.size(y, 1) - b.size(x, 1);
  if (surplus > 0) y = b.node(op::Crop{1, {0, 0, 0}, {surplus, 0, 0}}, {y});
  if (surplus < 0) y = b.node(op::Pad{1, {0, 0, 0}, {-surplus, 0, 0}}, {y});
  require(b.shape(y) == b.shape(x), "it cannot add {} to {}; check from, and the net's width and height",
          to_string(b.shape(y)), to_string(b.shape(x)));
  return y;
}

// One for each term, of 1 x 1 or 1 x C. Empty if the terms have no weights.
Values term_weights(Net& net, Builder& b, Section& section, Index terms, Index channels) {
  const std::string type = section.word("weights_type", "none");
  const std::string normalization = section.word("weights_normalization", "none");
  if (type == "none") return {};
  if (type != "per_feature" && type != "per_layer" && type != "per_channel")
    section.fail_at("weights_type", "weights_type is unknown; give none, per_feature or per_channel");
  ValueId weights =
      net.weights.attach(net.graph, net.weights.reserve({terms, type == "per_channel" ? channels : 1}, Role::kFactor));
  if (normalization == "relu" || normalization == "avg_relu") {
    weights = b.apply(weights, Function::kClip, 1e-3F, std::numeric_limits<float>::max());
  } else if (normalization == "softmax") {
    weights = b.apply(b.broadcast(weights, Function::kAdd, b.node(op::Reduce{op::Reduction::kMax, {0}}, {weights}), -1),
                      Function::kExp);
  } else if (normalization != "none") {
    section.fail_at("weights_normalization", "weights_normalization is unknown; give none, relu or softmax");
  }
  if (normalization != "none") weights = b.broadcast(weights, Function::kDiv, b.linear(b.sum(weights, {0}), 1, 1e-4F));
  return b.outputs(op::Split{0, terms}, {weights});
}

Blob only_source(Net& net) {
  const std::vector<Blob> sources = net.listed("from");
  require(sources.size() == 1, "from names {} layers; give one", sources.size());
  return sources[0];
}

}  // namespace

Blob shortcut(Net& net, Section& section) {
  std::vector<Blob> terms = net.listed("from");
  terms.insert(terms.begin(), net.previous());
  Builder b = net.begin(net.numbered("shortcut"), terms);
  for (const char* key : {"alpha", "beta"}) {
    if (section.number(key, 1) != 1)
      section.fail_at(
          key, diagnose("{} scales a term in some forks of Darknet, and not in others; use a net without it", key));
  }
  const ValueId x = as_image(b, terms[0]);
  const Values weights = term_weights(net, b, section, std::ssize(terms), b.size(x, 1));
  const auto weighted = [&](ValueId term, std::size_t i) {
    return weights.empty() ? term : b.broadcast(term, Function::kMul, weights[i]);
  };
  ValueId sum = weighted(x, 0);
  for (std::size_t i = 1; i < terms.size(); ++i) sum = b.add(sum, weighted(fitted_to(b, as_image(b, terms[i]), x), i));
  return net.end(b.rank(terms[0].value) == 2 ? b.flatten(sum, 1) : sum);
}

Blob scale_channels(Net& net, Section& section) {
  const Blob source = only_source(net);
  const Blob previous = net.previous();
  Builder b = net.begin(net.numbered("scale_channels"), {source, previous});
  const ValueId x = as_image(b, source);
  const ValueId scales = as_image(b, previous);
  const Shape wanted =
      section.integer("scale_wh", 0) != 0 ? Shape{1, 1, b.size(x, 2), b.size(x, 3)} : Shape{1, b.size(x, 1), 1, 1};
  require(b.shape(scales) == wanted, "the layer before it gives {}, and not {}; check from", to_string(b.shape(scales)),
          to_string(wanted));
  return net.end(b.broadcast(x, Function::kMul, scales));
}

Blob sam(Net& net, Section& /*section*/) {
  const Blob source = only_source(net);
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("sam"), {x, source});
  return net.end(b.multiply(as_image(b, x), as_image(b, source)));
}

Blob softmax(Net& net, Section& section) {
  const Blob x = net.previous();
  Builder b = net.begin(net.numbered("softmax"), {x});
  section.refuse("tree", "a hierarchy of classes");
  const Index groups = section.integer("groups", 1, 1);
  const float temperature = section.number("temperature", 1);
  require(temperature > 0, "its temperature is {}; give a positive one", temperature);
  const ValueId scores = b.linear(x.value, 1 / temperature);
  if (section.integer("spatial", 0) != 0 || (x.is_pooled && groups == 1))
    return net.end(b.node(op::Softmax{1}, {scores}));
  if (groups == 1) return net.end(b.node(op::Softmax{1}, {b.flatten(scores, 1)}));
  return net.end(b.flatten(b.node(op::Softmax{2}, {b.reshape(scores, 1, b.rank(scores) - 1, {groups, -1})}), 1));
}

}  // namespace netc::darknet
