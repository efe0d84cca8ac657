#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "netc/error.h"

namespace netc {
namespace wording {

template <class Arg, class Plain = std::remove_cvref_t<Arg>>
constexpr bool kNamesOptions =
    std::is_same_v<Plain, Option> || std::is_same_v<Plain, OptionUse> || std::is_same_v<Plain, Text>;

template <class Arg>
Text to_text(Arg& arg) {
  if constexpr (kNamesOptions<Arg>) {
    return arg;
  } else {
    return fmt::vformat("{}", fmt::make_format_args(arg));
  }
}

Diagnostic fill(fmt::string_view pattern, fmt::format_args args);
Diagnostic fill_with_texts(fmt::string_view pattern, std::initializer_list<Text> args);

}  // namespace wording

// A format of "cause" or "cause; remedy". The pattern divides the two, whatever the arguments hold.
// An argument may be an Option, an OptionUse or a Text. All fields must then be plain "{}".
template <class... Args>
using Pattern = fmt::format_string<std::conditional_t<wording::kNamesOptions<Args>, fmt::string_view, Args>...>;

template <class... Args>
Diagnostic diagnose(Pattern<Args...> pattern, Args&&... args) {
  if constexpr ((wording::kNamesOptions<Args> || ...)) {
    return wording::fill_with_texts(pattern, {wording::to_text(args)...});
  } else {
    return wording::fill(pattern, fmt::make_format_args(args...));
  }
}

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, Pattern<Args...> pattern, Args&&... args) {
  throw Error(kind, diagnose<Args...>(pattern, std::forward<Args>(args)...));
}

// For what a model must satisfy.
template <class... Args>
void require(bool holds, Pattern<Args...> pattern, Args&&... args) {
  if (!holds) fail<Args...>(ErrorKind::kModel, pattern, std::forward<Args>(args)...);
}

// what(), as the programs print it and as reports hold it.
std::string with_flags(const std::exception& error);

// Runs `work`, and places any Error that it throws within `context`.
template <class Work>
decltype(auto) within(const Location& context, Work&& work) {
  try {
    return std::forward<Work>(work)();
  } catch (const Error& error) {
    throw error.within(context);
  }
}

}  // namespace netc
