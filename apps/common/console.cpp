#include "common/console.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace netc::app {
namespace {

std::string program_name;
Verbosity chosen_verbosity = Verbosity::kNormal;
bool progress_is_shown = false;
bool prints_notes = false;

std::string styled(const std::string& text, std::string_view style, int stream) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool wanted =
      (refusal == nullptr || *refusal == 0) && (terminal == nullptr || std::string_view(terminal) != "dumb");
  return wanted && isatty(stream) != 0 ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
}

void log(std::string_view prefix, std::string_view text) {
  clear_progress();
  std::fputs(fmt::format("{}: {}{}\n", program_name, prefix, printable(text)).c_str(), stderr);
}

}  // namespace

void start_log(const std::string& program) { program_name = program; }

void set_verbosity(Verbosity verbosity) { chosen_verbosity = verbosity; }

void log_detail(std::string_view text) {
  if (chosen_verbosity == Verbosity::kVerbose) log("", text);
}

void log_note(std::string_view text) {
  if (chosen_verbosity != Verbosity::kQuiet) log("", text);
}

void log_error(std::string_view text) { log(styled("error: ", "1;31", STDERR_FILENO), text); }

void show_progress(Index done, Index total, std::string_view remark) {
  if (isatty(STDERR_FILENO) == 0 || chosen_verbosity == Verbosity::kQuiet) return;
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
    if (chosen_verbosity != Verbosity::kQuiet) std::fwrite(text.data(), 1, text.size(), stderr);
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
