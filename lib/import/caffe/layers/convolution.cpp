#include "caffe/layer.h"

namespace netc::caffe {
namespace {

// A size for each spatial axis, from a repeated field or from its _h and _w forms.
Shape spatial_sizes(std::string_view name, Shape listed, std::optional<Shape> height_and_width, Index axes,
                    Index otherwise) {
  if (height_and_width) {
    require(listed.empty() && axes == 2, "it gives its {} by _h and _w, which suit two axes and no list; keep one form",
            name);
    return *height_and_width;
  }
  if (listed.size() <= 1) listed.assign(axes, listed.empty() ? otherwise : Index{listed[0]});
  require(std::ssize(listed) == axes, "it has {} values for its {}, and {} spatial axes; give one, or one for each",
          listed.size(), name, axes);
  return listed;
}

struct Window {
  Index channels = 0;
  Shape kernel;
  op::Filter filter;
};

Window read_window(Layer& layer) {
  const pb::ConvolutionParameter& p = layer.definition().convolution_param();
  const Index axis = layer.axis(layer.bottom(), p.axis());
  const Index axes = layer.rank(layer.bottom()) - axis - 1;
  const auto pair = [](bool given, Index height, Index width) {
    return given ? std::optional(Shape{height, width}) : std::nullopt;
  };
  Window window{.channels = layer.size(layer.bottom(), axis)};
  window.kernel = spatial_sizes("kernel", to_shape(p.kernel_size()),
                                pair(p.has_kernel_h() || p.has_kernel_w(), p.kernel_h(), p.kernel_w()), axes, 0);
  window.filter.strides = spatial_sizes(
      "stride", to_shape(p.stride()), pair(p.has_stride_h() || p.has_stride_w(), p.stride_h(), p.stride_w()), axes, 1);
  window.filter.pads =
      spatial_sizes("pad", to_shape(p.pad()), pair(p.has_pad_h() || p.has_pad_w(), p.pad_h(), p.pad_w()), axes, 0);
  window.filter.dilations = spatial_sizes("dilation", to_shape(p.dilation()), {}, axes, 1);
  const auto is_positive = [](const Shape& sizes) { return std::ranges::count(sizes, 0) == 0; };
  require(is_positive(window.kernel), "it has no kernel size; set kernel_size, or both kernel_h and kernel_w");
  require(is_positive(window.filter.strides) && is_positive(window.filter.dilations),
          "its stride or dilation is 0; make it at least 1");
  return window;
}

Shape filter_shape(Index first, Index second, Shape kernel) {
  kernel.insert(kernel.begin(), {first, second});
  return kernel;
}

template <class Op>
Values filter_bottoms(Layer& layer, Window window, Index outputs, Index groups) {
  const pb::ConvolutionParameter& p = layer.definition().convolution_param();
  require(outputs > 0, "it has no outputs; set num_output");
  require(groups > 0 && window.channels % groups == 0 && outputs % groups == 0,
          "{} groups do not divide its {} input and {} output channels; correct group or num_output", groups,
          window.channels, outputs);
  require(layer.top_count() == layer.bottom_count(),
          "its bottoms and tops differ in number; give one top for each bottom");
  window.filter.groups = groups;
  const Shape shape = std::is_same_v<Op, op::Conv> ? filter_shape(outputs, window.channels / groups, window.kernel)
                                                   : filter_shape(window.channels, outputs / groups, window.kernel);
  const ValueId weights = layer.weights(shape, weight_filler(p.weight_filler()));
  const ValueId bias = layer.bias(outputs, p.bias_filler(), p.bias_term());
  Values tops;
  for (const ValueId x : layer.bottoms()) tops.push_back(layer.node(Op{window.filter}, {x, weights, bias}));
  return tops;
}

template <class Op>
Values convolution(Layer& layer) {
  const pb::ConvolutionParameter& p = layer.definition().convolution_param();
  return filter_bottoms<Op>(layer, read_window(layer), p.num_output(), p.group());
}

Values depthwise(Layer& layer) {
  const Window window = read_window(layer);
  return filter_bottoms<op::Conv>(layer, window, window.channels, window.channels);
}

// A convolution whose filters each pick one position of one channel.
Values im2col(Layer& layer) {
  Window window = read_window(layer);
  window.filter.groups = window.channels;
  check_shape(filter_shape(window.channels, 1, window.kernel));
  const Index taps = element_count(window.kernel);
  const Shape shape = filter_shape(window.channels * taps, 1, window.kernel);
  const ValueId picks = layer.table(shape, [shape, taps] {
    Tensor filters = Tensor::filled(shape, 0);
    for (Index i = 0; i < shape[0]; ++i) filters.writable()[i * taps + i % taps] = 1;
    return filters;
  });
  return {layer.node(op::Conv{window.filter}, {layer.bottom(), picks, layer.zeros(shape[0])})};
}

Values inner_product(Layer& layer) {
  const pb::InnerProductParameter& p = layer.definition().inner_product_param();
  require(p.num_output() > 0, "it has no outputs; set num_output");
  const ValueId x = layer.bottom();
  const Index axis = layer.axis(x, p.axis());
  const Index depth = element_count(layer.shape(x), axis, layer.rank(x));
  const Filler filler = weight_filler(p.weight_filler());
  const ValueId weights = p.transpose() ? layer.weights({depth, p.num_output()}, filler)
                                        : layer.transpose(layer.weights({p.num_output(), depth}, filler), {1, 0});
  return {layer.node(op::MatMul{axis}, {x, weights, layer.bias(p.num_output(), p.bias_filler(), p.bias_term())})};
}

Values embed(Layer& layer) {
  const pb::EmbedParameter& p = layer.definition().embed_param();
  require(p.num_output() > 0 && p.input_dim() > 0, "its table is empty; set input_dim and num_output");
  const ValueId table = layer.weights({p.input_dim(), p.num_output()}, weight_filler(p.weight_filler()));
  const ValueId rows = layer.node(op::Gather{0}, {table, layer.bottom()});
  return {p.bias_term() ? layer.add(rows, layer.bias(p.num_output(), p.bias_filler(), true), layer.rank(layer.bottom()))
                        : rows};
}

constexpr Count kMany = {1, kAny};

constexpr LayerType kConvolutionTypes[] = {
    {"Convolution", convolution<op::Conv>, {"convolution_param"}, kMany, kMany, true},
    {.name = "ConvolutionDepthwise",
     .lower = depthwise,
     .blocks = {"convolution_param"},
     .has_weights = true,
     .origin = "caffe-mobilenet",
     .remark = "One filter a channel, whatever group and num_output say."},
    {"Deconvolution", convolution<op::ConvTranspose>, {"convolution_param"}, kMany, kMany, true},
    {.name = "DepthwiseConvolution",
     .lower = convolution<op::Conv>,
     .blocks = {"convolution_param"},
     .bottoms = kMany,
     .tops = kMany,
     .has_weights = true,
     .origin = "DepthwiseConvolution",
     .remark = "An ordinary grouped convolution."},
    {"Embed", embed, {"embed_param"}, {1}, {1}, true},
    {"Im2col", im2col, {"convolution_param"}},
    {"InnerProduct", inner_product, {"inner_product_param"}, {1}, {1}, true},
};

}  // namespace

std::span<const LayerType> convolution_layers() { return kConvolutionTypes; }

}  // namespace netc::caffe
