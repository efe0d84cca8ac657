#include "api/engine.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <list>

#include "api/device.h"
#include "api/model_data.h"
#include "api/recurrent_state.h"
#include "cpu/core_count.h"

namespace netc {
namespace {

std::atomic<Index> forks = 0;  // Between the first process and this one.

// Guards each model's engines and each engine's choice of crew. It is held only for moments, and never across a fork.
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

struct Engine::Lane {
  Lane(std::shared_ptr<Backend> own, int thread_count, const auto& source)
      : backend(std::move(own)), threads(thread_count), runner(source, backend) {}

  std::shared_ptr<Backend> backend;
  int threads;
  Runner runner;
  int users = 0;  // With those that wait for their turn.
  std::mutex turn;
};

// The lanes of one process. A child has none of their threads, so it can neither use nor destroy its parent's.
struct Engine::Crew {
  const Index generation = forks;
  std::mutex mutex;
  std::list<Lane> lanes;
  const Lane* first = nullptr;  // It has the packed weights, and may be the parent's.
  unsigned runs = 0;
  int cores = 0;
};

std::shared_ptr<Engine> Engine::of(const Model& model, SessionOptions options) {
  options.threads = 0;
  const std::scoped_lock lock(engines_mutex());
  auto& engines = internals(model).engines();
  auto known = std::ranges::find_if(engines, [&](const auto& entry) { return entry.first == options; });
  if (known == engines.end()) known = engines.insert(known, {options, {}});
  std::shared_ptr<Engine> engine = known->second.lock();
  if (!engine) known->second = engine = std::make_shared<Engine>(model, options);
  return engine;
}

std::shared_ptr<Backend> Engine::backend_of(const Session& session) {
  Engine& engine = *session.engine_;
  Crew& crew = engine.crew();
  const std::scoped_lock lock(crew.mutex);
  return engine.find_lane(crew, engine.threads_for(crew, session.threads_, 1), false).backend;
}

void Engine::share_state(Session& session, const RecurrentState& state) {
  if (session.state_) session.state_ = std::make_shared<RecurrentState>(state);
}

Engine::Engine(Model model, const SessionOptions& options)
    : model_(std::move(model)), options_(options), crew_(std::make_unique<Crew>()) {}

Engine::~Engine() {
  if (crew_->generation != forks) std::ignore = crew_.release();
}

Engine::Crew& Engine::crew() {
  const std::scoped_lock lock(engines_mutex());
  if (crew_->generation != forks) {
    Crew& parents = *std::exchange(crew_, std::make_unique<Crew>()).release();
    // A thread that was at work may have left the weights half packed.
    if (parents.mutex.try_lock() && parents.runs == 0) crew_->first = parents.first;
  }
  return *crew_;
}

// Halving keeps the kinds of lane few. Tuning has to make one choice for all.
int Engine::threads_for(Crew& crew, int asked, unsigned runs) const {
  if (asked != 0 || options_.device != Device::kCpu) return asked;
  if (crew.cores == 0) crew.cores = std::min(usable_cores(), most_threads());
  return options_.tune ? crew.cores : std::max(1, crew.cores / static_cast<int>(std::bit_ceil(runs)));
}

Engine::Lane& Engine::find_lane(Crew& crew, int threads, bool must_be_idle) const {
  for (Lane& lane : crew.lanes) {
    if (lane.threads == threads && (lane.users == 0 || !must_be_idle)) return lane;
  }
  if (std::shared_ptr<Backend> sibling = crew.first != nullptr ? crew.first->backend->sibling(threads) : nullptr) {
    return crew.lanes.emplace_back(std::move(sibling), threads, crew.first->runner);
  }
  if (crew.lanes.empty()) {
    SessionOptions options = options_;
    options.threads = threads;
    internals(model_).require_weights();
    crew.first =
        &crew.lanes.emplace_back(open_device(options), threads, with_carried_states(internals(model_).graph()));
  }
  return crew.lanes.front();
}

Engine::Lease::Lease(Engine& engine, int threads) : crew_(engine.crew()) {
  {
    const std::scoped_lock lock(crew_.mutex);
    lane_ = &engine.find_lane(crew_, engine.threads_for(crew_, threads, crew_.runs + 1), true);
    ++lane_->users;
    ++crew_.runs;
  }
  lane_->turn.lock();
}

Engine::Lease::~Lease() {
  lane_->turn.unlock();
  const std::scoped_lock lock(crew_.mutex);
  --lane_->users;
  --crew_.runs;
}

Runner& Engine::Lease::runner() const { return lane_->runner; }

}  // namespace netc
