#pragma once

#include <array>
#include <vector>

#include "base/shape.h"
#include "graph/fields.h"

namespace netc {

// x is the running value and y the operand.
enum class Function {
  kLinear,     // alpha * x + beta
  kRelu,       // x if x > 0, else alpha * x
  kClip,       // x held between alpha and beta
  kAbs,        //
  kSigmoid,    //
  kTanh,       //
  kElu,        // x if x > 0, else alpha * (exp(x) - 1)
  kSwish,      // x * sigmoid(alpha * x)
  kSoftplus,   // log(1 + exp(x))
  kExp,        //
  kLog,        //
  kPow,        // x to the power of alpha
  kErf,        //
  kGelu,       // x * (1 + erf(x / sqrt(2))) / 2
  kMish,       // x * tanh(softplus(x))
  kSin,        //
  kCos,        //
  kHardSwish,  // x * (alpha * x + beta, held between 0 and 1)
  kFloor,      //
  kRound,      // To the nearest integer, and from a half to the even one.
  kThreshold,  // 1 if x > alpha, else 0
  kAdd,        // x + alpha * y; the first function with an operand
  kMul,        //
  kDiv,        //
  kMax,        //
  kPrelu,      // x if x > 0, else y * x
  kEqual,      // 1 if x == y, else 0
  kGate,       // x if y > 0, else alpha * x
  kMin,        //
  kGreater,    // 1 if x > y, else 0
  kMask,       // x if y != 0, else 0
  kRemainder,  // Of x / y, with the sign of x.
  kPower,      // x to the power of y
};

constexpr auto names(Function) {
  return std::to_array<std::string_view>({"linear", "relu",     "clip", "abs",        "sigmoid", "tanh",  "elu",
                                          "swish",  "softplus", "exp",  "log",        "pow",     "erf",   "gelu",
                                          "mish",   "sin",      "cos",  "hard_swish", "floor",   "round", "threshold",
                                          "add",    "mul",      "div",  "max",        "prelu",   "equal", "gate",
                                          "min",    "greater",  "mask", "remainder",  "power"});
}

// One link of an elementwise chain. The running value never changes shape.
// The operand's axes line up with the running value's from `axis` (never negative) on, and it is repeated along the
// others. Their sizes must be equal, except that with `broadcast` an operand's size may be 1.
struct Step {
  Function function = Function::kLinear;
  float alpha = 0;
  float beta = 0;
  Index axis = 0;
  bool broadcast = false;

  bool has_operand() const { return function >= Function::kAdd; }

  static constexpr auto fields() {
    return std::tuple{field("function", &Step::function), field("alpha", &Step::alpha), field("beta", &Step::beta),
                      field("axis", &Step::axis), field("broadcast", &Step::broadcast)};
  }
};

// Applied in order. The operands are the last inputs of the node, in the same order.
using Steps = std::vector<Step>;

Index operand_count(const Steps& steps);

// How far the operand advances along each axis of the running value: 0 where it is repeated.
// Throws if the two do not line up.
Shape operand_strides(const Step& step, const Shape& value, const Shape& operand);

}  // namespace netc
