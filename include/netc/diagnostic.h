#pragma once

#include <optional>
#include <string>
#include <vector>

#include "netc/standard.h"

// What is wrong and what to do about it, in a form that each interface can put in its own words.
namespace netc {

// What a message may ask the user to set.
enum class Option {
  kOutputs,
  kInputShape,
  kNoFuse,
  kRandomWeights,
  kPhase,
  kLevel,
  kStage,
  kLayerAlias,
  kProto,
  kSetWeights,
  kCrop,
  kMean,
  kScale,
  kColor,
  kDevice,
  kPrecision,
  kDynamic,
  kRawDetections,
  kTopDiff,
  kLowRank,
  kPrune,
  kFp16Weights,
  kSample,
  kResume,
  kOverwrite,
  kRoot,
  kVideo,
  kBoxes,
  kOverlap,
};

struct OptionUse {
  Option option = {};
  std::string value;  // Empty if the message only names the option.
  std::string key;    // The input, layer or type that the value is for, if the option is a map.
};

// One interface's way to write an option.
using Spelling = std::string (*)(const OptionUse&);

NETC_API std::string as_member(const OptionUse& use);  // ModelOptions::input_shapes["data"] = 1,3,224,224
NETC_API std::string as_flag(const OptionUse& use);    // --input-shape data=1,3,224,224

// Words, with options among them.
struct NETC_API Text {
  struct Part {
    std::string words;
    std::optional<OptionUse> option;  // It follows the words.
  };

  Text() = default;
  Text(std::string words);
  Text(OptionUse use);
  Text(Option option);

  bool empty() const { return parts.empty(); }
  std::string spell(Spelling spelling) const;

  std::vector<Part> parts;
};

// Where a problem lies. Parts that are unknown stay empty.
struct Location {
  std::string file;
  int line = 0;
  std::string layer;
};

enum class Severity { kError, kWarning };

struct NETC_API Diagnostic {
  Diagnostic() = default;
  Diagnostic(const char* literal);  // "cause", or "cause; remedy".
  Diagnostic(std::string cause_alone);

  // The first that the remedy names.
  std::optional<Option> option() const;
  // "cause; remedy".
  std::string message(Spelling spelling) const;
  // "file:line: layer 'name': cause; remedy".
  std::string describe(Spelling spelling) const;

  Severity severity = Severity::kError;
  Location location;
  Text cause;
  Text remedy;  // Empty if none is known.
};

}  // namespace netc
