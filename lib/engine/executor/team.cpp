#include "executor/team.h"

#include <hwy/cache_control.h>

#include <chrono>
#include <thread>
#include <utility>

namespace netc {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough to outlast a net's serial parts, since a wake-up costs as much as a small layer.
constexpr auto kSpinTime = std::chrono::microseconds(500);

// Returns false if `ready` is still false after about kSpinTime. Between bursts, other threads may have the core.
template <class Ready>
bool spin_until(const Ready& ready) {
  constexpr int kBurst = 512;
  Clock::time_point deadline;
  for (bool first = true; first || Clock::now() < deadline; first = false) {
    for (int i = 0; i < kBurst; ++i) {
      if (ready()) return true;
      hwy::Pause();
    }
    if (first) {
      deadline = Clock::now() + kSpinTime;
    } else {
      std::this_thread::yield();
    }
  }
  return false;
}

}  // namespace

std::exception_ptr Team::Job::run(int thread) const {
  constexpr int kFanOut = 4;  // Waking and joining 64 threads then takes three steps.
  const int first = thread * kFanOut + 1;
  const int end = std::min<int>(first + kFanOut, threads);
  for (int i = first; i < end; ++i) members[i * stride]->post(*this, i);
  std::exception_ptr failure;
  try {
    for (Index index = thread; index < tasks; index += threads) function(task, index);
  } catch (...) {
    failure = std::current_exception();
  }
  for (int i = first; i < end; ++i) members[i * stride]->try_job();
  for (int i = first; i < end; ++i) {
    const std::exception_ptr other = members[i * stride]->join();
    if (!failure) failure = other;
  }
  return failure;
}

void Worker::post(const Team::Job& job, int thread) {
  job_ = job;
  thread_ = thread;
  if (state_.exchange(State::kPosted) == State::kAsleep) state_.notify_one();
}

bool Worker::try_job() {
  State posted = State::kPosted;
  if (state_.load(std::memory_order_relaxed) != posted || !state_.compare_exchange_strong(posted, State::kTaken))
    return false;
  if (std::exception_ptr failure = job_.run(thread_)) failure_ = std::move(failure);
  state_.store(State::kIdle, std::memory_order_release);
  return true;
}

std::exception_ptr Worker::join() {
  const auto has_ended = [&] { return state_.load(std::memory_order_acquire) != State::kTaken; };
  constexpr int kMostSpins = 20;  // A task that takes longer is no layer's, and does not feel a late end.
  for (int spins = 0; spins < kMostSpins && !spin_until(has_ended);) ++spins;
  while (!has_ended()) std::this_thread::sleep_for(kSpinTime / 4);
  return failure_ ? std::exchange(failure_, nullptr) : nullptr;
}

void Worker::serve() {
  const auto has_mail = [&] { return state_.load(std::memory_order_relaxed) == State::kPosted; };
  while (true) {
    if (try_job() || spin_until(has_mail)) continue;
    if (State idle = State::kIdle; state_.compare_exchange_strong(idle, State::kAsleep)) state_.wait(State::kAsleep);
  }
}

}  // namespace netc
