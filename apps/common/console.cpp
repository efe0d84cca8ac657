#include "common/console.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.h"
#include "common/json.h"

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
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail(ErrorKind::kFile, "cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

std::string printable(std::string_view text) {
  std::string shown;
  const std::string utf8 = Json::parse(json_text(text));
  for (const char letter : utf8) {
    if (const auto code = static_cast<unsigned char>(letter); code < ' ' || code == 0x7f) {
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
