#pragma once

#include <mutex>
#include <optional>

#include "api/recurrent_state.h"
#include "dnn/layers.h"
#include "dnn/outputs.h"
#include "netc/session.h"

namespace netc::dnn_core {

// A net compiled for the tops that one call of forward asks for.
class Program {
 public:
  // The model's outputs are the tops' values, each once. Adds to the `notes` if the target is missing.
  Program(const Model& model, const Layers& layers, const std::vector<Top>& tops, const Settings& settings,
          const RecurrentState& state, Names& notes);
  // The same on another number of threads.
  Program(const Program& other, int threads, const RecurrentState& state);

  int threads() const { return options_.threads; }
  std::vector<Array> run(const std::vector<Array>& inputs, bool heads_suppress) const;
  // Each layer's part of a run's time. It is measured once for a size, so that asking after each run is cheap.
  std::vector<double> shares(const Layers& layers, const std::vector<Array>& inputs) const;

 private:
  std::vector<Tensor> arguments(const std::vector<Array>& inputs) const;

  SessionOptions options_;
  Session session_;
  std::vector<std::size_t> positions_;                       // Of the model's inputs, among the net's.
  std::vector<std::pair<std::size_t, OutputForm>> results_;  // Each from an output of the model's.

  mutable std::mutex measuring_;
  mutable std::vector<Shape> measured_at_;
  mutable std::vector<double> shares_;
};

struct ProgramKey {
  Names names;
  bool all_tops = false;
  Shape inputs;  // The number of axes of each, and the sizes that cannot change.

  bool operator==(const ProgramKey&) const = default;
};

}  // namespace netc::dnn_core
