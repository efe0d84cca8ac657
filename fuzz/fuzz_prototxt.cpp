#include "exercise.h"
#include "mutation.h"

namespace netc::fuzz {
namespace {

// Replaces one number, name or type, or adds or drops a size or a bottom.
std::string edit(std::string_view input, Dice& dice) {
  std::string text(input);
  const auto somewhere = [&](std::string_view symbols) {
    return text.find_first_of(symbols, dice.below(std::ssize(text) + 1));
  };
  const auto word_at = [&](std::size_t at) { return text.substr(at, text.find_first_of(" ,]\n", at) - at); };
  const std::size_t colon = somewhere(":,[");
  const std::size_t at = text.find_first_not_of(":,[ ", colon);
  const std::size_t other = text.find(" \"", somewhere(":"));
  if (at == std::string::npos || other == std::string::npos) return {};
  const std::string old = word_at(at);
  const std::string number = dice.below(5) == 0 ? fmt::format("{}", dice.real()) : fmt::format("{}", dice.integer());
  const std::string_view before = input.substr(0, at);

  static const std::vector<SupportedLayer> types = supported_layers();
  if (before.ends_with("type: ")) return text.replace(at, old.size(), fmt::format("\"{}\"", dice.one_of(types).type));
  if (old.starts_with('"')) {
    const std::string name = word_at(other + 1);
    return dice.below(3) == 0 ? text.insert(at + old.size(), " bottom: " + name) : text.replace(at, old.size(), name);
  }
  if (old == "true" || old == "false") return text.replace(at, old.size(), old == "true" ? "false" : "true");
  if (text[colon] != ':' && dice.below(4) == 0) {
    return dice.below(2) == 0 ? text.insert(at, number + ", ") : text.erase(at, old.size() + 1);
  }
  return text.replace(at, old.size(), number);
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  return mutate(data, size, max_size, seed, edit);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  exercise_files({.net = as_file(as_text(data, size))});
  return 0;
}

}  // namespace netc::fuzz
