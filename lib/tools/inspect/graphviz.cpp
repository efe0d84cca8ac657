#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/descriptor.h"
#include "base/file.h"
#include "inspect/inspect.h"

namespace netc {
namespace {

// In memory, so that a full or read-only /tmp does not matter.
Descriptor temporary_with(std::string_view text) {
  const int file = memfd_create("graphviz", MFD_CLOEXEC);
  if (file < 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text)) {
    const Descriptor closed(file);
    fail(ErrorKind::kFile, "cannot hand the graph to Graphviz; write a .dot file");
  }
  return Descriptor(file);
}

std::string contents_of(const Descriptor& file) {
  std::string text(lseek(file.get(), 0, SEEK_END), '\0');
  if (pread(file.get(), text.data(), text.size(), 0) != std::ssize(text)) {
    fail(ErrorKind::kFile, "cannot read what Graphviz wrote");
  }
  return text;
}

std::string run_graphviz(std::string_view dot, const std::string& format) {
  const std::array<Descriptor, 3> streams = {temporary_with(dot), temporary_with(""), temporary_with("")};
  std::string program = "dot";
  std::string format_option = "-T" + format;
  const std::array<char*, 3> arguments = {program.data(), format_option.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i) posix_spawn_file_actions_adddup2(&actions, streams[i].get(), i);
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    fail(ErrorKind::kFile, "cannot run Graphviz's dot ({}); install the graphviz package, or write a .dot file",
         std::generic_category().message(error));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0) {
    const std::string message = contents_of(streams[STDERR_FILENO]);
    fail(ErrorKind::kFile, "Graphviz's dot failed ({}); try --fused, or write a .dot file",
         message.substr(0, message.find('\n')));
  }
  return contents_of(streams[STDOUT_FILENO]);
}

}  // namespace

std::string draw_model(const ModelFacts& facts, const DotOptions& options, const std::string& format) {
  const std::vector<LayerCost> layers(facts.layers.begin(), facts.layers.end());
  const std::string dot = write_dot(internals(facts.model).graph(), layers, options);
  return format == "dot" ? dot : run_graphviz(dot, format);
}

LayerMilliseconds read_profile(const std::filesystem::path& path) {
  using Json = nlohmann::ordered_json;
  LayerMilliseconds times;
  FileBytes::start_of(path, 0);  // Says why if it cannot be read.
  try {
    const Json profile = Json::parse(std::ifstream(path));
    const bool is_trace = profile.contains("traceEvents");
    for (const Json& row : profile.at(is_trace ? "traceEvents" : "layers")) {
      if (is_trace && row.value("cat", "") != "layer") continue;
      times[row.at("name")] +=
          std::max(0.0, is_trace ? row.at("dur").get<double>() / 1000 : row.at("ms").get<double>());
    }
  } catch (const Json::exception&) {
    times.clear();
  }
  if (times.empty()) {
    throw Error(ErrorKind::kFile, "it is no profile; make one with netrun MODEL --trace=FILE, or with --profile --json",
                {path});
  }
  return times;
}

}  // namespace netc
