#pragma once

#include <memory>
#include <mutex>

#include "netc/session.h"
#include "runtime/runner.h"

namespace netc {

// A model on a device, for all its sessions there and for all their callers. Each run borrows a lane: a back end with
// its own threads and plans. Lanes are made as they are needed, and share the packed weights. Where a second one would
// gain nothing, runs take turns in the first.
class Engine {
  struct Lane;
  struct Crew;

 public:
  // The model's, if it has one for these options. Their `threads` play no part.
  static std::shared_ptr<Engine> of(const Model& model, SessionOptions options);

  // For tools, which may use it while nothing else runs the model.
  static std::shared_ptr<Backend> backend_of(const Session& session);

  // For sessions that stand for one net, with other outputs or on other devices.
  static void share_state(Session& session, const RecurrentState& state);

  Engine(Model model, const SessionOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // A lane for one caller alone. `threads` is as in SessionOptions.
  class Lease {
   public:
    Lease(Engine& engine, int threads);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Runner& runner() const;

   private:
    Crew& crew_;
    Lane* lane_ = nullptr;
  };

 private:
  // That of this process.
  Crew& crew();
  // These two need the crew's lock.
  int threads_for(Crew& crew, int asked, unsigned runs) const;
  Lane& find_lane(Crew& crew, int threads, bool must_be_idle) const;

  Model model_;
  SessionOptions options_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace netc
