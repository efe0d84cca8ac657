#include "gradient/rules.h"
#include "gradient/standardization.h"

namespace netc::gradient {
namespace {

// The node that writes the value, if it is this one step and belongs to the present layer.
const Node* step_in_layer(const Backward& b, ValueId value, Function function) {
  const Node* writer = b.tape().step_writer(value, function);
  return writer != nullptr && writer->layers == b.forward().layers ? writer : nullptr;
}

// SoftmaxWithLoss takes the logarithm of the label's probability, held above 0. Its gradient goes straight to the
// scores, as in Caffe, and so is not lost where that probability rounds to nothing.
bool give_to_scores(Backward& b) {
  const Node* held = step_in_layer(b, b.input(), Function::kClip);
  const Node* sum = held == nullptr ? nullptr : b.tape().writer(held->inputs[0]);
  if (sum == nullptr || !std::holds_alternative<op::Reduce>(sum->op)) return false;
  const Node* picked = step_in_layer(b, sum->inputs[0], Function::kMul);
  if (picked == nullptr || step_in_layer(b, picked->inputs[1], Function::kEqual) == nullptr) return false;
  const Node* softmax = b.tape().writer(picked->inputs[0]);
  if (softmax == nullptr || !std::holds_alternative<op::Softmax>(softmax->op) || softmax->layers != held->layers)
    return false;
  b.give(softmax->inputs[0], b.broadcast(b.subtract(picked->inputs[1], picked->inputs[0]), Function::kMul, b.dy()));
  return true;
}

ValueId is_positive(Backward& b, ValueId x) { return b.apply(x, Function::kThreshold); }
ValueId one_minus(Backward& b, ValueId x) { return b.linear(x, -1, 1); }
ValueId gate(Backward& b, ValueId dy, ValueId by, float slope = 0) {
  return b.combine(dy, Function::kGate, by, 0, slope);
}

// Each is in terms of the output where it can be, so that the input need not outlive the forward pass.
ValueId through_function(Backward& b, const Step& step) {
  const ValueId x = b.input();
  const ValueId y = b.output();
  const ValueId dy = b.dy();
  const float alpha = step.alpha;
  const auto times = [&](ValueId slope) { return b.multiply(slope, dy); };
  switch (step.function) {
    case Function::kLinear:
      return b.linear(dy, alpha);
    case Function::kRelu:
      return gate(b, dy, alpha >= 0 ? y : x, alpha);
    case Function::kClip:
      return gate(b, dy, b.combine(x, Function::kEqual, y));
    case Function::kAbs:
      return gate(b, gate(b, dy, x, -1), y);
    case Function::kSigmoid:
      return times(b.multiply(one_minus(b, y), y));
    case Function::kTanh:
      return times(one_minus(b, b.square(y)));
    case Function::kElu: {
      const ValueId positive = is_positive(b, x);
      return times(b.add(gate(b, b.linear(y, 1, alpha), one_minus(b, positive)), positive));
    }
    case Function::kSwish: {
      const ValueId sigmoid = b.apply(b.linear(x, alpha), Function::kSigmoid);
      return times(b.combine(b.multiply(b.linear(y, -alpha, 1), sigmoid), Function::kAdd, y, 0, alpha));
    }
    case Function::kSoftplus:
      return times(b.apply(x, Function::kSigmoid));
    case Function::kExp:
      return b.multiply(dy, y);
    case Function::kLog:
      return b.combine(dy, Function::kDiv, x);
    case Function::kPow:
      return alpha == 0 ? b.linear(dy, 0) : times(b.linear(b.power(x, alpha - 1), alpha));
    default:
      b.refuse();
  }
}

// A step with an operand.
class Pair {
 public:
  Pair(Backward& b, const Step& step) : b_(b), step_(step), x_(b.input()), y_(b.input(1)) {}

  void add() {
    if (b_.wants(y_)) b_.give(y_, b_.linear(summed_for_operand(b_.dy()), step_.alpha));
    b_.give(x_, b_.dy());
  }

  void multiply() {
    if (x_ == y_) return b_.give(x_, b_.broadcast(x_, Function::kMul, b_.linear(b_.repeating_dy(), 2)));
    if (const auto norm = find_standardization(b_.tape(), x_, y_); norm && spread(norm->axes) == repeated_axes())
      return standardize(*norm);
    if (b_.wants(y_)) b_.give(y_, summed_for_operand(times_dy(x_)));
    if (b_.wants(x_)) b_.give(x_, b_.shape(x_) == b_.shape(y_) ? times_dy(y_) : with_operand(b_.dy(), Function::kMul));
  }

  void divide() {
    const ValueId dx = with_operand(b_.dy(), Function::kDiv);
    if (b_.wants(y_)) b_.give(y_, b_.linear(summed_for_operand(b_.multiply(dx, b_.output())), -1));
    b_.give(x_, dx);
  }

  // In Caffe a tie of the first two bottoms goes to the second, and any later one to the earlier bottom.
  void take_larger() {
    const ValueId lead = with_operand(x_, Function::kAdd, -1);
    const bool is_first = step_in_layer(b_, x_, Function::kMax) == nullptr;
    const ValueId dx = gate(b_, b_.dy(), is_first ? lead : b_.combine(x_, Function::kEqual, b_.output()));
    if (b_.wants(y_)) b_.give(y_, summed_for_operand(b_.subtract(b_.dy(), dx)));
    b_.give(x_, dx);
  }

  void rectify() {
    const ValueId above = gate(b_, b_.dy(), x_);
    const ValueId below = b_.subtract(b_.dy(), above);
    if (b_.wants(y_)) b_.give(y_, summed_for_operand(b_.multiply(below, x_)));
    b_.give(x_, b_.add(with_operand(below, Function::kMul), above));
  }

 private:
  // The ways through the value, the mean and the variance as one, which goes through memory half as often.
  void standardize(const Standardization& norm) {
    const ValueId products = summed_for_operand(times_dy(x_));
    b_.tape().close(norm.inverse_deviation);
    b_.give(y_, products);
    if (!b_.wants(norm.x)) return;
    const ValueId total = b_.tape().shared_sum(b_, b_.dy(), repeated_axes());
    const Shape each = b_.shape(total);
    const float share = static_cast<float>(element_count(each)) / static_cast<float>(element_count(b_.shape(x_)));
    const ValueId slope =
        b_.linear(b_.multiply(b_.square(norm.inverse_deviation), b_.reshape_to(products, each)), -share);
    const ValueId sum = b_.add(b_.broadcast(x_, Function::kMul, slope), b_.dy());
    b_.give(norm.x, with_operand(b_.broadcast(sum, Function::kAdd, total, -share), Function::kMul));
  }

  ValueId times_dy(ValueId whole) { return b_.broadcast(whole, Function::kMul, b_.repeating_dy()); }

  ValueId with_operand(ValueId whole, Function function, float alpha = 1) {
    return b_.node(op::Elementwise{{{function, alpha, 0, step_.axis, step_.broadcast}}}, {whole, y_});
  }

  // Those of the axes that have more than one position.
  Shape spread(Shape axes) const {
    std::erase_if(axes, [&](Index axis) { return b_.size(x_, axis) == 1; });
    return axes;
  }

  // Of the operand.
  Shape repeated_axes() const {
    const Shape strides = operand_strides(step_, b_.shape(x_), b_.shape(y_));
    Shape axes = axis_range(0, b_.rank(x_));
    std::erase_if(axes, [&](Index axis) { return strides[axis] != 0; });
    return spread(axes);
  }

  ValueId summed_for_operand(ValueId whole) {
    return b_.reshape_to(b_.tape().shared_sum(b_, whole, repeated_axes()), b_.shape(y_));
  }

  Backward& b_;
  const Step& step_;
  ValueId x_;
  ValueId y_;
};

}  // namespace

void rule(Backward& b, const op::Elementwise& op) {
  if (op.steps.size() != 1) b.refuse();
  const Step& step = op.steps[0];
  switch (step.function) {
    case Function::kAdd:
      return Pair(b, step).add();
    case Function::kMul:
      return Pair(b, step).multiply();
    case Function::kDiv:
      return Pair(b, step).divide();
    case Function::kMax:
      return Pair(b, step).take_larger();
    case Function::kPrelu:
      return Pair(b, step).rectify();
    default:
      if (step.function != Function::kLog || !give_to_scores(b)) b.give(b.input(), through_function(b, step));
  }
}

}  // namespace netc::gradient
