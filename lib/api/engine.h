#pragma once

#include <memory>

#include "netc/session.h"
#include "runtime/runner.h"

namespace netc {

// The one runner of a model on a device, for all its sessions there and for all their callers.
class Engine {
  struct State;

 public:
  // The model's, if it has one for these options. Their `threads` play no part.
  static std::shared_ptr<Engine> of(const Model& model, const SessionOptions& options);

  // For tools, which may use it while nothing else runs the model.
  static std::shared_ptr<Backend> backend_of(const Session& session);

  // For sessions that stand for one net, with other outputs or on other devices.
  static void share_state(Session& session, const RecurrentState& state);

  Engine(Model model, const SessionOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // Access to the runner, which the first use makes.
  class Use {
   public:
    explicit Use(Engine& engine);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

    const Runner& runner() const;

   private:
    const Engine& engine_;
    State* state_ = nullptr;
  };

 private:
  Model model_;
  SessionOptions options_;
  std::unique_ptr<State> state_;
};

}  // namespace netc
