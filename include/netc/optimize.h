#pragma once

#include <map>
#include <string>
#include <vector>

#include "netc/model.h"

// Smaller weights, at the price of other results.
namespace netc {

// The methods apply in this order. At least one must be chosen.
struct OptimizeOptions {
  std::map<std::string, Index> low_rank;  // By InnerProduct, the rank at which truncated SVD splits it.
  std::map<std::string, double> prune;    // By layer, the share of its weights to zero: above 0 and below 1.
  bool fp16_weights = false;              // The arithmetic stays fp32.
  // The inputs on which the change is measured, each as Session::run takes them. Without any, they are random.
  std::vector<std::vector<Tensor>> samples;
  // The smaller model's in that measurement: kFp32 or kFast. The original runs in fp32. No model keeps a precision.
  Precision precision = Precision::kFp32;
};

struct ModelCost {
  Index weight_bytes = 0;
  Index multiply_adds = 0;  // At the declared input size. A sparse matrix counts its nonzeros.
};

// What splitting or pruning did to one matrix or one set of filters.
struct WeightChange {
  std::string layer;
  std::string method;  // Such as "rank 256" or "pruned by 90%".
  double error = 0;    // The Frobenius norm of the change, as a share of that of the weights.
};

// How one output differs from the original's, over all samples.
struct OutputDeviation {
  std::string name;
  double largest = 0;   // Of any one value.
  double relative = 0;  // The norm of the change, as a share of the output's.
  // The top classes, or the boxes that score 0.5 in either model; and how many of those both models give.
  Index predictions = 0;
  Index same_predictions = 0;
  Index other_shapes = 0;  // Samples for which the shapes differ, so that nothing is compared.
};

struct OptimizedModel {
  Model model;
  ModelCost before;
  ModelCost after;
  std::vector<WeightChange> layers;
  std::vector<OutputDeviation> outputs;
  std::vector<std::string> notes;
};

// Shrinks a fused model, and runs both forms on the CPU. Throws, and names the layer, if one cannot take its method.
NETC_API OptimizedModel optimize(const Model& model, const OptimizeOptions& options);

}  // namespace netc
