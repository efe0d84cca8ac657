#include "netc/inspect/graphviz.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace netc {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File temporary_with(std::string_view text) {
  File file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fseek(file.get(), 0, SEEK_SET) != 0) {
    fail(ErrorKind::kFile, "cannot write a temporary file: {}", std::generic_category().message(errno));
  }
  return file;
}

std::string contents_of(const File& file) {
  std::string text(lseek(fileno(file.get()), 0, SEEK_END), '\0');
  if (pread(fileno(file.get()), text.data(), text.size(), 0) != std::ssize(text)) {
    fail(ErrorKind::kFile, "cannot read what Graphviz wrote");
  }
  return text;
}

}  // namespace

std::string run_graphviz(std::string_view dot, const std::string& format) {
  const std::array streams = {temporary_with(dot), temporary_with(""), temporary_with("")};
  std::string program = "dot";
  std::string format_option = "-T" + format;
  const std::array<char*, 3> arguments = {program.data(), format_option.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < std::ssize(streams); ++i) posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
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

}  // namespace netc
