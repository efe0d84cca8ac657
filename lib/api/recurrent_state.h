#pragma once

#include <map>
#include <memory>
#include <vector>

#include "graph/graph.h"

namespace netc {

// Surrounds each such node with two that fetch and store its states on the host, so that no back end knows of them.
// The result runs only within a RecurrentState::Run.
Graph with_carried_states(Graph graph);

// What a net's recurrent layers were left with, for each thread apart. Copies are the same state.
class RecurrentState {
 public:
  using ByLayer = std::map<LayerId, std::vector<Tensor>>;

  // The calling thread's next run starts from zero.
  void reset() const;

  // While it lives, the calling thread's plans start from this state, which changes only by commit().
  class Run {
   public:
    explicit Run(const RecurrentState& state);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run();

    void commit();

    ByLayer& before;
    ByLayer after;

   private:
    Run* outer_;  // A custom layer may run another net.
  };

 private:
  ByLayer& of_this_thread() const;

  std::shared_ptr<const void> identity_ = std::make_shared<char>();
};

}  // namespace netc
