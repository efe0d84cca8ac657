#include "netc/diagnostic.h"

#include <algorithm>
#include <string_view>

#include "base/error.h"

namespace netc {
namespace {

constexpr std::string_view kBeforeRemedy = "; ";

// A literal's cause and remedy.
std::pair<std::string_view, std::string_view> divide(fmt::string_view literal) {
  const std::string_view whole(literal.data(), literal.size());
  const std::size_t end = whole.rfind(kBeforeRemedy);
  return {whole.substr(0, end), end == std::string_view::npos ? "" : whole.substr(end + kBeforeRemedy.size())};
}

// Moves `next` past the arguments that it takes.
Text fill_fields(std::string_view pattern, const Text*& next) {
  Text text;
  const auto append = [&](const Text& more) {
    text.parts.insert(text.parts.end(), more.parts.begin(), more.parts.end());
  };
  for (std::size_t field = pattern.find("{}"); field != std::string_view::npos; field = pattern.find("{}")) {
    append(std::string(pattern.substr(0, field)));
    append(*next++);
    pattern.remove_prefix(field + 2);
  }
  append(std::string(pattern));
  return text;
}

}  // namespace

Diagnostic wording::fill(fmt::string_view pattern, fmt::format_args args) {
  const auto [cause, remedy] = divide(pattern);
  const std::string start = fmt::vformat(cause, args);
  Diagnostic diagnostic(start);
  // Alone, the remedy's fields would count from the first argument again.
  if (!remedy.empty()) diagnostic.remedy = fmt::vformat(pattern, args).substr(start.size() + kBeforeRemedy.size());
  return diagnostic;
}

Diagnostic wording::fill_with_texts(fmt::string_view pattern, std::initializer_list<Text> args) {
  const auto [cause, remedy] = divide(pattern);
  const Text* next = args.begin();
  Diagnostic diagnostic;
  diagnostic.cause = fill_fields(cause, next);
  diagnostic.remedy = fill_fields(remedy, next);
  return diagnostic;
}

Text::Text(std::string words) {
  if (!words.empty()) parts.push_back({std::move(words)});
}

Text::Text(OptionUse use) : parts{{"", std::move(use)}} {}

Text::Text(Option option) : Text(OptionUse{option}) {}

std::string Text::spell(Spelling spelling) const {
  std::string text;
  for (const Part& part : parts) text += part.option ? part.words + spelling(*part.option) : part.words;
  return text;
}

Diagnostic::Diagnostic(const char* literal)
    : cause(std::string(divide(literal).first)), remedy(std::string(divide(literal).second)) {}

Diagnostic::Diagnostic(std::string cause_alone) : cause(std::move(cause_alone)) {}

std::optional<Option> Diagnostic::option() const {
  for (const Text::Part& part : remedy.parts) {
    if (part.option) return part.option->option;
  }
  return std::nullopt;
}

std::string Diagnostic::message(Spelling spelling) const {
  return fmt::format("{}{}{}", cause.spell(spelling), remedy.empty() ? "" : kBeforeRemedy, remedy.spell(spelling));
}

std::string Diagnostic::describe(Spelling spelling) const {
  std::string text;
  if (!location.file.empty()) {
    text = location.line > 0 ? fmt::format("{}:{}: ", location.file, location.line) : location.file + ": ";
  }
  if (!location.layer.empty()) text += fmt::format("layer '{}': ", location.layer);
  text += message(spelling);
  std::ranges::replace(text, '\0', '?');  // One in a name would end what() there.
  return text;
}

}  // namespace netc
