#include "common/console.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace netc::app {
namespace {

bool progress_is_shown = false;
bool prints_notes = false;

std::string styled(const std::string& text, std::string_view style, int stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool wanted =
      (refusal == nullptr || *refusal == 0) && (terminal == nullptr || std::string_view(terminal) != "dumb");
  return wanted && isatty(stream) != 0 ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
}

void log(spdlog::level::level_enum level, std::string_view prefix, std::string_view text) {
  if (!spdlog::should_log(level)) return;
  clear_progress();
  spdlog::log(level, "{}{}", prefix, printable(text));
}

}  // namespace

void start_log(const std::string& program) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt(program));
  spdlog::set_pattern("%n: %v");
}

void set_verbosity(Verbosity verbosity) {
  if (verbosity == Verbosity::kQuiet) spdlog::set_level(spdlog::level::err);
  if (verbosity == Verbosity::kVerbose) spdlog::set_level(spdlog::level::debug);
}

void log_detail(std::string_view text) { log(spdlog::level::debug, "", text); }

void log_note(std::string_view text) { log(spdlog::level::info, "", text); }

void log_error(std::string_view text) { log(spdlog::level::err, styled("error: ", "1;31", STDERR_FILENO), text); }

void show_progress(Index done, Index total, std::string_view remark) {
  if (isatty(STDERR_FILENO) == 0 || !spdlog::should_log(spdlog::level::info)) return;
  constexpr Index kWidth = 30;
  const std::string bar(std::min(done, total) * kWidth / std::max<Index>(total, 1), '#');
  std::fputs(fmt::format("\r\x1b[K[{:<{}}] {}/{}  {}", bar, kWidth, done, total, remark).c_str(), stderr);
  progress_is_shown = true;
}

void clear_progress() {
  if (std::exchange(progress_is_shown, false)) std::fputs("\r\x1b[K", stderr);
}

std::string bold(const std::string& text) { return styled(text, "1", prints_notes ? STDERR_FILENO : STDOUT_FILENO); }

void print_to_standard_error() { prints_notes = true; }

void print(std::string_view text) {
  if (prints_notes) {
    if (spdlog::should_log(spdlog::level::info)) std::fwrite(text.data(), 1, text.size(), stderr);
    return;
  }
  if (progress_is_shown && isatty(STDOUT_FILENO) != 0) clear_progress();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail(ErrorKind::kFile, "cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace netc::app
