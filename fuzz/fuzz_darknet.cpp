#include "exercise.h"
#include "mutation.h"

// The input is a cfg and, after a zero byte if there is one, the rest of its weights.
namespace netc::fuzz {
namespace {

// Replaces one number, or copies a line to another place.
std::string edit(std::string_view input, Dice& dice) {
  std::string text(input);
  const auto after_any = [&](std::string_view symbols) {
    return text.find_first_of(symbols, dice.below(std::ssize(text) + 1)) + 1;  // The start, if there is none.
  };
  if (dice.below(3) == 0) {
    const std::size_t line = after_any("\n");
    return text.insert(after_any("\n"), text.substr(line, text.find('\n', line) - line + 1));
  }
  const std::size_t at = after_any("=,");
  const std::string number = dice.below(8) == 0 ? fmt::format("{}", dice.real()) : fmt::format("{}", dice.integer());
  return text.replace(at, text.find_first_of(",\n", at) - at, number);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  return mutate(data, size, max_size, seed, edit);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input = as_text(data, size);
  const std::size_t cut = std::min(input.find('\0'), size);
  ModelFiles files{.net = "net.cfg", .held = {{"net.cfg", FileBytes::holding(input.substr(0, cut))}}};
  if (cut < size) files.held.emplace(files.weights = "net.weights", FileBytes::holding(input.substr(cut)));
  files.importer = recognize_name(files.net).importer;
  exercise_files(files);
  return 0;
}

}  // namespace netc::fuzz
