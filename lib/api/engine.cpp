#include "api/engine.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "api/device.h"
#include "api/model_data.h"
#include "api/recurrent_state.h"

namespace netc {
namespace {

std::atomic<Index> forks = 0;  // Between the first process and this one.

// Guards each model's engines and each engine's choice of state. It is held only for moments, and never across a fork.
std::mutex& engines_mutex() {
  static std::mutex mutex;
  const auto start_child = [] {
    ++forks;
    mutex.unlock();
  };
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, start_child);
  return mutex;
}

}  // namespace

struct Engine::State {
  // A child cannot use or destroy what a thread was working on at the fork, nor a driver, whose threads are gone.
  bool is_lost() const { return generation != forks && (users > 0 || (runner && runner->backend()->runs_in_turn())); }

  Index generation = forks;
  std::atomic<int> users = 0;
  std::mutex opening;
  std::optional<Runner> runner;
};

std::shared_ptr<Engine> Engine::of(const Model& model, const SessionOptions& options) {
  SessionOptions key = options;
  key.threads = 0;
  const std::scoped_lock lock(engines_mutex());
  auto& engines = internals(model).engines();
  auto known = std::ranges::find_if(engines, [&](const auto& entry) { return entry.first == key; });
  if (known == engines.end()) known = engines.insert(known, {key, {}});
  std::shared_ptr<Engine> engine = known->second.lock();
  if (!engine) known->second = engine = std::make_shared<Engine>(model, options);
  return engine;
}

std::shared_ptr<Backend> Engine::backend_of(const Session& session) { return Use(*session.engine_).runner().backend(); }

void Engine::share_state(Session& session, const RecurrentState& state) {
  if (session.state_) session.state_ = std::make_shared<RecurrentState>(state);
}

Engine::Engine(Model model, const SessionOptions& options)
    : model_(std::move(model)), options_(options), state_(std::make_unique<State>()) {}

Engine::~Engine() {
  if (state_->is_lost()) std::ignore = state_.release();
}

Engine::Use::Use(Engine& engine) : engine_(engine) {
  const std::scoped_lock lock(engines_mutex());
  if (engine.state_->is_lost()) std::ignore = std::exchange(engine.state_, std::make_unique<State>()).release();
  state_ = engine.state_.get();
  state_->generation = forks;
  ++state_->users;
}

Engine::Use::~Use() { --state_->users; }

const Runner& Engine::Use::runner() const {
  const std::scoped_lock lock(state_->opening);
  if (!state_->runner) {
    internals(engine_.model_).require_weights();
    state_->runner.emplace(with_carried_states(internals(engine_.model_).graph()), open_device(engine_.options_));
  }
  return *state_->runner;
}

}  // namespace netc
