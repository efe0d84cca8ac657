#include <algorithm>
#include <array>

#include "darknet/darknet.h"
#include "darknet/layers.h"
#include "importer/messages.h"

namespace netc::darknet {
namespace {

struct Activation {
  std::string_view name;
  ValueId (*lower)(Builder& b, ValueId x);
};

template <Function kFunction>
ValueId plain(Builder& b, ValueId x) {
  return b.apply(x, kFunction);
}

ValueId leaky(Builder& b, ValueId x) { return b.apply(x, Function::kRelu, 0.1F); }

// The slope is `inner` from `low` to `high`, and `outer` beyond them.
ValueId bend(Builder& b, ValueId x, float low, float high, float inner, float outer, float at_zero) {
  return b.combine(b.linear(b.apply(x, Function::kClip, low, high), inner - outer, at_zero), Function::kAdd, x, 0,
                   outer);
}

ValueId gelu(Builder& b, ValueId x) {
  const ValueId cubic = b.multiply(b.linear(b.square(x), 0.035677F, 0.797885F), x);
  return b.multiply(b.linear(b.apply(cubic, Function::kTanh), 0.5F, 0.5F), x);
}

ValueId normalize_channels(Builder& b, ValueId x) {
  const ValueId positive = b.apply(x, Function::kRelu);
  return b.broadcast(positive, Function::kDiv, b.linear(b.sum(positive, {1}), 1, 1e-4F));
}

constexpr auto kActivations = std::to_array<Activation>({
    {"elu", [](Builder& b, ValueId x) { return b.apply(x, Function::kElu, 1); }},
    {"gelu", gelu},
    {"hard_mish", [](Builder& b, ValueId x) { return b.apply(x, Function::kHardSwish, 0.5F, 1); }},
    {"hardtan", [](Builder& b, ValueId x) { return b.apply(x, Function::kClip, -1, 1); }},
    {"leaky", leaky},
    {"lhtan", [](Builder& b, ValueId x) { return bend(b, x, 0, 1, 1, 0.001F, 0); }},
    {"linear", nullptr},
    {"loggy", [](Builder& b, ValueId x) { return b.linear(b.apply(x, Function::kSigmoid), 2, -1); }},
    {"logistic", plain<Function::kSigmoid>},
    {"mish", plain<Function::kMish>},
    {"normalize_channels", normalize_channels},
    {"plse", [](Builder& b, ValueId x) { return bend(b, x, -4, 4, 0.125F, 0.01F, 0.5F); }},
    {"ramp", [](Builder& b, ValueId x) { return b.apply(b.linear(x, 1.1F), Function::kRelu, 1 / 11.0F); }},
    {"relie", [](Builder& b, ValueId x) { return b.apply(x, Function::kRelu, 0.01F); }},
    {"relu", plain<Function::kRelu>},
    {"relu6", [](Builder& b, ValueId x) { return b.apply(x, Function::kClip, 0, 6); }},
    {"revleaky", leaky},
    {"selu", [](Builder& b, ValueId x) { return b.linear(b.apply(x, Function::kElu, 1.6732F), 1.0507F); }},
    {"swish", [](Builder& b, ValueId x) { return b.apply(x, Function::kSwish, 1); }},
    {"tanh", plain<Function::kTanh>},
});

}  // namespace

std::vector<std::string_view> activation_names() { return map_each(kActivations, &Activation::name); }

Blob activate(Net& net, Section& section, const Blob& x, std::string_view fallback) {
  const std::string name = section.word("activation", fallback);
  const auto* activation = std::ranges::find(kActivations, name, &Activation::name);
  if (activation == kActivations.end()) {
    section.fail_at("activation", diagnose("the activation '{}' is not supported; the nearest that is, is '{}'",
                                           name.substr(0, 60), nearest(name.substr(0, 60), activation_names())));
  }
  if (activation->lower == nullptr) return x;
  Builder b = net.begin(net.numbered(name), {x}, "activation", fmt::format(R"({{"activation":"{}"}})", name));
  return net.end(activation->lower(b, x.value));
}

}  // namespace netc::darknet
