#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "importer/file_start.h"
#include "importer/importer.h"

namespace netc::caffe {

// The tokens of one layer's block.
struct LayerTokens {
  bool is_legacy = false;  // Written as `layers`, not `layer`.
  int first = 0;
  int last = 0;
};

// A prototxt as protobuf's parser gets it: one token a line, so that any position that it reports names a token, and
// through that a layer.
struct Tokens {
  std::string text;
  std::vector<int> lines;  // Each token's line in the file.
  std::vector<LayerTokens> layers;
  std::map<int, std::string> unknown_choices;  // Enum values that the schema lacks, by the token of their field's name.

  int line_of(int token) const;
};

// Throws if the text is past a limit, or does not split into tokens and balanced blocks.
// With `rename_unknown_choices`, an enum value that the schema lacks does not stop the parser: a V1 type becomes the
// field fork_type, and any other field gets a '_' after its name, which makes it unknown.
Tokens split_tokens(std::string_view text, bool rename_unknown_choices);

// From the first field name that tells.
FileKind kind_of_text(std::string_view text);

}  // namespace netc::caffe
