#include <cmath>

#include "nets.h"

namespace netc::test {
namespace {

Tensor scalar(float value) { return {{}, {value}}; }

TEST_CASE("SoftmaxWithLoss divides by what its normalization names") {
  // Two items of two positions. Each label that counts has a probability of a half.
  const std::vector<Tensor> x = {Tensor::filled({2, 2, 2}, 3), Tensor({2, 2}, {0, 1, 255, 1})};
  const auto check = [&](const std::string& mode, float divisor) {
    check_layer("SoftmaxWithLoss", "loss_weight: 9 loss_param { ignore_label: 255 " + mode + " }", x,
                {scalar(3 * std::log(2.0F) / divisor)});
  };
  check("", 3);
  check("normalization: FULL", 4);
  check("normalize: false", 2);
  check("normalization: NONE", 1);
}

TEST_CASE("the losses over classes") {
  const Tensor labels({2}, {1, 0});
  const Tensor probabilities({2, 2}, {0.5F, 0.5F, 0.25F, 0.75F});
  check_layer("MultinomialLogisticLoss", "", {probabilities, labels}, {scalar(1.5F * std::log(2.0F))});
  check_layer("HingeLoss", "", {Tensor({2, 2}, {1, 3, 0, -2}), labels}, {scalar(1.5F)});
  check_layer("HingeLoss", "hinge_loss_param { norm: L2 }", {Tensor({2, 2}, {1, 3, 0, -2}), labels}, {scalar(2.5F)});
  check_layer("InfogainLoss", "", {Tensor::filled({2, 2}, 0), Tensor({2}, {1, 1}), ramp({1, 1, 2, 2})},
              {scalar(5 * std::log(2.0F))});
}

TEST_CASE("the losses over pairs") {
  const Tensor a({2, 2}, {3, 4, 0, 1});
  const Tensor zeros = Tensor::filled({2, 2}, 0);
  check_layer("EuclideanLoss", "", {a, zeros.reshaped({2, 2, 1})}, {scalar(6.5F)});
  check_layer("SigmoidCrossEntropyLoss", "", {zeros, Tensor({2, 2}, {0, 1, 1, 0})}, {scalar(2 * std::log(2.0F))});
  const Tensor similar({2}, {1, 0});
  check_layer("ContrastiveLoss", "contrastive_loss_param { margin: 4 }", {a, zeros, similar}, {scalar(8.5F)});
  check_layer("ContrastiveLoss", "contrastive_loss_param { margin: 4 legacy_version: true }", {a, zeros, similar},
              {scalar(7)});
}

TEST_CASE("Accuracy counts a tie as a miss, overall and by class") {
  const std::vector<Tensor> x = {Tensor({4, 3}, {3, 2, 1, 3, 2, 1, 1, 1, 0, 0, 0, 9}), Tensor({4}, {0, 1, 0, 2})};
  check_layer("Accuracy", "", x, {scalar(0.5F), Tensor({3}, {0.5F, 0, 1})});
  check_layer("Accuracy", "accuracy_param { top_k: 2 }", x, {scalar(1)});
  check_layer("Accuracy", "accuracy_param { ignore_label: 2 }", x, {scalar(1 / 3.0F), Tensor({3}, {0.5F, 0, 0})});
}

}  // namespace
}  // namespace netc::test
