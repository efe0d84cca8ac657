#include "apps/workspace.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace netc::test {

namespace fs = std::filesystem;

Names Workspace::names(const std::string& folder) const {
  Names found;
  for (const auto& entry : fs::recursive_directory_iterator(*this / folder)) {
    if (!entry.is_directory()) found.insert(entry.path().lexically_relative(*this / folder));
  }
  return found;
}

pid_t Workspace::start(const std::string& command) const {
  std::array<std::string, 6> words{
      "sh",   "-c",          R"(cd "$0" && PATH="$1:$PATH" && exec >"$2/out" 2>"$2/err" && )" + command,
      path(), NETC_PROGRAMS, streams_.path()};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t process = 0;
  REQUIRE(posix_spawnp(&process, "sh", nullptr, nullptr, arguments.data(), environ) == 0);
  return process;
}

Outcome Workspace::finish(pid_t process) const {
  int status = 0;
  REQUIRE(waitpid(process, &status, 0) == process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), contents_of(streams_ / "out"),
          contents_of(streams_ / "err")};
}

Outcome Workspace::succeed(const std::string& command) const {
  Outcome outcome = run(command);
  INFO(command << '\n' << outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

std::string Workspace::refuse(const std::string& command, int status) const {
  const Names before = names();
  const Outcome outcome = run(command);
  INFO(command << '\n' << outcome.err);
  CHECK(outcome.status == status);
  CHECK(outcome.out.empty());
  CHECK(names() == before);
  const std::size_t start = outcome.err.find(": error: ");
  REQUIRE(start != std::string::npos);
  CHECK(outcome.err.find('\n', start) == outcome.err.size() - 1);
  return outcome.err.substr(start);
}

}  // namespace netc::test
