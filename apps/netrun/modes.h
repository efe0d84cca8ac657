#pragma once

#include <chrono>

#include "arguments.h"

namespace netc::app {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The command line, with its model loaded.
struct Request {
  const Arguments& arguments;
  Model model;
  Paths inputs;             // The files after the model's.
  Clock::time_point start;  // Of the loading.
};

// The things that netrun does, each in a file of its own. Each prints its result, and says whether all went well.
bool run_inference(const Request& request);
bool run_gradients(const Request& request);
bool run_benchmark(const Request& request);
bool run_comparison(const Request& request);
bool run_folder(const Request& request);
bool run_frames(const Request& request);

// This one needs no model.
void print_devices(bool as_json);

}  // namespace netc::app
