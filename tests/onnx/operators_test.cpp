#include <algorithm>

#include "onnx/trials.h"
#include "passes/fuse.h"
#include "support/random_graph.h"

namespace netc::test {
namespace {

ValueId images(Drawing& d, Index least_side = 4) {
  return d.input({d.pick(1, 2), d.pick(1, 3), least_side + d.pick(0, 5), least_side + d.pick(0, 5)});
}

op::Pool window(Drawing& d) {
  op::Pool pool{.kernel = d.sizes(2, 1, 4), .strides = d.sizes(2, 1, 4), .pads = {0, 0}, .round_up = !d.one_in(5)};
  if (d.one_in(2)) pool.pads = {d.pick(0, pool.kernel[0] - 1), d.pick(0, pool.kernel[1] - 1)};
  return pool;
}

Values pooling(Drawing& d) {
  op::Pool pool = d.one_in(8) ? op::Pool{.bins = d.pick(1, 2)} : window(d);
  pool.method = d.one_of({op::Pooling::kMax, op::Pooling::kAverage});
  pool.mask = pool.method == op::Pooling::kMax && pool.bins < 2 && d.one_in(2);
  const ValueId x = images(d);
  return d.b.outputs(pool, {pool.mask ? d.coarse(x) : x});
}

Values pyramid(Drawing& d) {
  return {
      d.b.node(op::Pool{.method = d.one_of({op::Pooling::kMax, op::Pooling::kAverage}), .bins = 4}, {images(d, 10)})};
}

Values unpooling(Drawing& d) {
  const op::Pool pool{.kernel = d.sizes(2, 2, 3), .strides = {2, 2}, .pads = {0, 0}, .mask = true};
  const Values pooled = d.b.outputs(pool, {images(d)});
  // Overlapping windows share maxima, and must then differ in what they put there.
  const ValueId values = d.b.add(pooled[0], d.b.node(op::Positions{d.pick(2, 3)}, {pooled[0]}));
  const op::Scatter scatter = d.one_in(2) ? op::Scatter{.size = {20, 17}} : op::Scatter{.zoom = {4, 3}, .trim = {1, 0}};
  return {d.b.node(scatter, {values, pooled[1]})};
}

Values resizing(Drawing& d) {
  op::Resize resize{d.one_of({op::Sampling::kNearest, op::Sampling::kBilinear}), {}, d.pick(1, 3), d.pick(1, 3)};
  Values inputs = {images(d)};
  if (d.one_in(3)) resize.size = d.sizes(2, 1, 12);
  if (d.one_in(3)) inputs.push_back(images(d, 1));
  return {d.b.node(resize, inputs)};
}

Values convolution(Drawing& d) {
  const Index spatial = d.pick(0, 4);
  const op::Filter filter{d.sizes(spatial, 1, 2), d.sizes(spatial, 0, 1), d.sizes(spatial, 1, 2), d.pick(1, 2)};
  Shape shape = d.sizes(d.pick(0, 2), 1, 2);
  shape.push_back(2 * filter.groups);
  std::ranges::copy(d.sizes(spatial, 3, 4), std::back_inserter(shape));
  const ValueId x = d.input(shape);
  const bool transposed = d.one_in(2);
  Shape kernel = transposed ? Shape{2 * filter.groups, 3} : Shape{3 * filter.groups, 2};
  std::ranges::copy(d.sizes(spatial, 1, 2), std::back_inserter(kernel));
  const Values inputs = {x, d.weights(kernel), d.weights({3 * filter.groups}, 0, d.one_of({0.0F, 1.0F}))};
  return {transposed ? d.b.node(op::ConvTranspose{filter}, inputs) : d.b.node(op::Conv{filter}, inputs)};
}

Values product(Drawing& d) {
  const ValueId x = d.input(d.sizes(d.pick(1, 4), 1, 3));
  return {d.inner_product(x, 5, d.pick(0, d.b.rank(x) - 1))};
}

Values recurrence(Drawing& d) {
  const op::Cell cell = d.one_of({op::Cell::kTanh, op::Cell::kLstm});
  const Index gates = cell == op::Cell::kLstm ? 12 : 3;
  const Shape sides = d.sizes(2, 1, 4);
  Values inputs = {d.input({sides[0], sides[1], gates})};
  inputs.push_back(d.b.apply(d.input(sides), Function::kThreshold, -0.5F));
  inputs.push_back(d.weights({gates, 3}));
  for (Index states = d.one_in(2) ? 0 : cell == op::Cell::kLstm ? 2 : 1; states > 0; --states)
    inputs.push_back(d.input({1, sides[1], 3}));
  return d.b.outputs(op::Recurrent{cell}, inputs);
}

// Every function, with operands on any run of axes.
Values functions(Drawing& d) {
  const Shape shape = d.sizes(d.pick(1, 4), 2, 3);
  const ValueId x = d.input(shape);
  Values results;
  for (std::size_t number = 0; number < names(Function{}).size(); ++number) {
    Step step{static_cast<Function>(number), d.one_of({-1.0F, 0.0F, 0.5F, 1.0F, 2.0F}), d.one_of({0.0F, 0.25F})};
    const bool wants_positive = step.function == Function::kLog || step.function == Function::kPow;
    Values inputs = {wants_positive ? d.b.linear(x, 1, 2) : step.function == Function::kEqual ? d.coarse(x) : x};
    if (step.has_operand()) {
      step.axis = d.pick(0, std::ssize(shape) - 1);
      Shape part(shape.begin() + step.axis, shape.begin() + d.pick(step.axis, std::ssize(shape)));
      step.broadcast = !part.empty() && d.one_in(3);
      if (step.broadcast) part.back() = 1;
      const ValueId operand = d.coarse(d.one_in(2) ? d.weights(part) : d.input(part));
      inputs.push_back(step.function == Function::kEqual ? operand : d.b.linear(operand, 1, -0.6F));
    }
    results.push_back(d.b.node(op::Elementwise{{step}}, inputs));
  }
  return results;
}

Values statistics(Drawing& d) {
  const ValueId x = images(d);
  const Index axis = d.pick(0, 3);
  Values results = d.b.outputs(op::TopK{axis, d.pick(1, d.b.size(x, axis))}, {d.coarse(x)});
  results.push_back(d.b.node(
      op::Lrn{3, d.one_of({-0.1F, 0.0F, 0.5F, 0.5F}), d.one_of({-0.5F, 0.0F, 0.75F, 0.75F}), d.one_of({0.5F, 2.0F})},
      {x}));
  results.push_back(d.b.node(op::Softmax{axis}, {x}));
  results.push_back(d.b.node(op::Positions{axis}, {x}));
  results.push_back(d.b.sum(x, axis_range(axis, 4), d.one_in(2)));
  results.push_back(d.b.mean(x, axis_range(0, axis + 1), d.one_in(2)));
  return results;
}

ValueId move_once(Drawing& d, ValueId x) {
  const Index rank = d.b.rank(x);
  const Index axis = d.pick(0, rank - 1);
  const Index size = d.b.size(x, axis);
  switch (d.pick(0, 8)) {
    case 0:
      return d.b.reshape(x, axis, d.pick(1, rank - axis), {-1});
    case 1:
      return d.b.reshape(x, axis, 1, size % 2 == 0 ? d.one_of({Shape{2, -1}, Shape{-1, 2}}) : Shape{1, -1});
    case 2:
      return d.b.reshape(x, axis, rank - axis, d.one_of({Shape{0, -1}, Shape{0, 1, -1}}));
    case 3: {
      Shape order = axis_range(0, rank);
      std::swap(order[axis], order[d.pick(0, rank - 1)]);
      return d.b.transpose(x, order);
    }
    case 4:
      if (size == 1) return d.b.concat({x, x, x}, axis);
      return d.b.outputs(op::Split{axis, 2, size % 2 == 0 && d.one_in(2) ? Shape{} : Shape{1}}, {x})[d.pick(0, 1)];
    case 5: {
      Shape trim(rank - axis, 0);
      trim[0] = size > 2 ? 1 : 0;
      const ValueId smaller = d.b.node(op::Crop{axis, Shape(rank - axis, 0), trim}, {x});
      return d.b.concat({smaller, d.b.node(op::Crop{axis, trim}, {x, smaller})}, d.pick(0, rank - 1));
    }
    case 6:
      return d.b.reshape_like(d.b.apply(d.b.flatten(x, 0), Function::kAbs), x);
    case 7: {
      op::Pad pad{axis, Shape(rank - axis, 0), Shape(rank - axis, 0), static_cast<op::Padding>(d.pick(0, 2)), -3};
      pad.before[0] = pad.after[0] = size > 2 ? 1 : 0;
      const ValueId larger = d.b.node(pad, {x});
      return d.b.add(larger, d.b.node(op::Pad{axis, pad.before}, {x, larger}));
    }
    default:
      return d.b.node(op::Gather{axis},
                      {x, d.weights(d.sizes(d.pick(1, 2), 1, 3), 0, static_cast<float>(size) - 0.1F)});
  }
}

Values movement(Drawing& d) {
  Values results = {d.input(d.sizes(4, 1, 4))};
  for (Index moves = d.pick(1, 5); moves > 0; --moves) results.push_back(move_once(d, results.back()));
  return {results.back(), results[d.pick(0, std::ssize(results) - 1)]};
}

// As Caffe's Filter, whose result may be empty.
Values selection(Drawing& d) {
  const ValueId x = d.input({3, 2, 4, 4});
  const ValueId marks = d.b.apply(d.input({3}), Function::kThreshold, d.one_of({0.0F, 2.0F}));
  const ValueId chosen = d.b.node(op::Gather{0}, {x, d.b.node(op::NonZero{}, {marks})});
  return {chosen, d.inner_product(d.relu(chosen), 2)};
}

TEST_CASE("ONNX Runtime pools and resizes by Caffe's rules, at fixed and free sizes") {
  Trials trials;
  trials.add_drawings("pooling", 120, pooling);
  trials.add_drawings("pyramid", 6, pyramid);
  trials.add_drawings("unpooling", 10, unpooling);
  trials.add_drawings("resizing", 16, resizing);
  CHECK(trials.resized() > 500);
  trials.check();
}

TEST_CASE("ONNX Runtime computes the products and functions as the reference does") {
  Trials trials;
  trials.add_drawings("convolution", 30, convolution);
  trials.add_drawings("product", 10, product);
  trials.add_drawings("recurrence", 10, recurrence);
  trials.add_drawings("functions", 12, functions);
  trials.add_drawings("statistics", 16, statistics);
  CHECK(trials.resized() > 150);
  trials.check();
}

TEST_CASE("ONNX Runtime moves values as the reference does, whichever axes are free") {
  Trials trials;
  trials.add_drawings("movement", 100, movement);
  trials.add_drawings("selection", 4, selection);
  CHECK(trials.resized() > 200);
  trials.check();
}

TEST_CASE("ONNX Runtime agrees with the reference on random nets, fused or not") {
  Trials trials;
  const std::uint32_t count = random_graph_count(40);
  for (std::uint32_t seed = 1; seed <= count; ++seed) {
    Graph graph = random_graph(seed);
    if (seed % 4 != 0) fuse(graph);
    trials.add_both(fmt::format("net{}", seed), graph);
  }
  CHECK(trials.resized() == Index{count} * 5);
  trials.check();
}

TEST_CASE("ONNX Runtime keeps an output that a residual sum reads too") {
  Drawing d;
  const ValueId x = d.input({1, 25, 6, 6});
  const ValueId branch = d.conv(x);
  const ValueId sum = d.sum(d.conv(x), branch);
  Trials trials;
  trials.add("net", d.finish({branch, d.step(sum, {Function::kTanh})}));
  trials.check();
}

TEST_CASE("Weights past the size of one ONNX file go beside it") {
  Drawing d;
  const Graph& graph = d.finish({d.inner_product(d.conv(d.input({1, 16, 5, 5})), 7)});
  Trials trials;
  trials.add("large", graph, {}, 4000);
  CHECK(trials.workspace().read("large/model.onnx").size() < 4000);
  CHECK(std::ranges::count_if(trials.workspace().names(),
                              [](const std::string& name) { return name.ends_with(".data"); }) == 1);
  trials.check();
  CHECK_THAT(error_of([&] { trials.add("larger", graph, {}, 100); }), mentions("too large for ONNX"));
}

}  // namespace
}  // namespace netc::test
