#include "common/console.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.h"

namespace netc::app {

void start_log(const std::string& program) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(program));
  spdlog::set_pattern("%n: %v");
}

void log_note(std::string_view text) { spdlog::info("{}", printable(text)); }

void log_error(std::string_view text) { spdlog::error("error: {}", printable(text)); }

void show_progress(std::string_view line) {
  if (isatty(STDERR_FILENO) != 0) std::fputs(fmt::format("\r\x1b[K{}", line).c_str(), stderr);
}

void print(std::string_view text) {
  const std::string shown = printable(text);
  if (std::fwrite(shown.data(), 1, shown.size(), stdout) != shown.size() || std::fflush(stdout) != 0) {
    fail(ErrorKind::kFile, "cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

std::string printable(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (const char letter : text) {
    if (const auto code = static_cast<unsigned char>(letter); code < ' ' && letter != '\n') {
      shown += fmt::format("\\x{:02x}", code);
    } else {
      shown += letter;
    }
  }
  return shown;
}

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace netc::app
