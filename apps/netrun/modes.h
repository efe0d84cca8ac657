#pragma once

#include <chrono>
#include <string_view>
#include <vector>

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

// One of the things that netrun does, each in the file of its name.
struct Mode {
  std::string_view name;                // For messages.
  std::vector<std::string_view> takes;  // Options and headings of --help, besides those that every mode takes.
  bool (*run)(const Request&);          // Prints the result, and says whether all went well.
};

Mode inference_mode();
Mode gradients_mode();
Mode benchmark_mode();
Mode folder_mode();
Mode video_mode();

// This one needs no model.
void print_devices(bool as_json);

}  // namespace netc::app
