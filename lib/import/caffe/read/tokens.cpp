#include "caffe/read/tokens.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <set>

#include "caffe.pb.h"
#include "caffe/limits.h"
#include "caffe/read/parse_log.h"

namespace netc::caffe {
namespace {

using google::protobuf::io::Tokenizer;

// Protobuf's tokenizer, set up as its text parser sets it up.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(without_byte_order_mark(text)) {
    // Protobuf ends a comment only at a line feed, so one on an old Mac line would hide the lines after it.
    for (std::size_t at = text_.find('\r'); at != std::string::npos; at = text_.find('\r', at + 1)) {
      if (text_[at + 1] != '\n') text_[at] = '\n';
    }
    tokenizer_.emplace(&stream_.emplace(text_.data(), static_cast<int>(text_.size())), &log_);
    tokenizer_->set_allow_f_after_float(true);
    tokenizer_->set_comment_style(Tokenizer::SH_COMMENT_STYLE);
  }

  bool next() { return tokenizer_->Next() && !log_.error; }
  const Tokenizer::Token& token() { return tokenizer_->current(); }
  const std::optional<ParseMessage>& error() const { return log_.error; }

 private:
  std::string text_;
  ParseLog log_;
  std::optional<google::protobuf::io::ArrayInputStream> stream_;
  std::optional<Tokenizer> tokenizer_;
};

[[noreturn]] void fail_at(int line, Diagnostic fault) {
  throw Error(ErrorKind::kModel, std::move(fault), {.line = line});
}

struct Block {
  int line = 0;
  const google::protobuf::Descriptor* message = nullptr;     // Null within an unknown field.
  const google::protobuf::FieldDescriptor* field = nullptr;  // The last that was named.
  bool in_list = false;
};

// Whether the token comes after "field :", and is a name that the field's enum lacks.
bool is_unknown_choice(const Block& block, const Tokenizer::Token& token, std::string_view before) {
  return token.type == Tokenizer::TYPE_IDENTIFIER && block.field != nullptr && block.field->enum_type() != nullptr &&
         before.ends_with(fmt::format("{}\n:\n", block.field->name())) &&
         block.field->enum_type()->FindValueByName(token.text) == nullptr;
}

// Rewrites the last field so that it parses: a V1 type as fork_type, and any other as an unknown field.
void add_unknown_choice(const Block& block, const std::string& value, Tokens& tokens) {
  const std::string_view name = block.field->name();
  tokens.text.resize(tokens.text.size() - name.size() - std::string_view("\n:\n").size());
  if (block.field->enum_type() == pb::V1LayerParameter::LayerType_descriptor()) {
    tokens.text += fmt::format("fork_type\n:\n\"{}\"\n", value);
  } else {
    tokens.text += fmt::format("{}_\n:\n{}\n", name, value);
    tokens.unknown_choices.emplace(tokens.lines.size() - 3, value);
  }
}

}  // namespace

int Tokens::line_of(int token) const {
  return lines.empty() ? 0 : lines[std::clamp<Index>(token, 0, std::ssize(lines) - 1)];
}

Tokens split_tokens(std::string_view text, bool rename_unknown_choices) {
  Tokens tokens;
  Block net{.message = pb::NetParameter::descriptor()};
  std::vector<Block> open_blocks;
  std::string outer_field;
  Scanner scanner(text);
  while (scanner.next()) {
    const Tokenizer::Token& token = scanner.token();
    const int index = static_cast<int>(tokens.lines.size());
    const int line = tokens.lines.emplace_back(token.line + 1);
    if (open_blocks.empty() && token.type == Tokenizer::TYPE_IDENTIFIER) outer_field = token.text;
    const bool in_layer = outer_field == "layer" || outer_field == "layers";
    Block& block = open_blocks.empty() ? net : open_blocks.back();
    if (rename_unknown_choices && is_unknown_choice(block, token, tokens.text)) {
      add_unknown_choice(block, token.text, tokens);
      block.field = nullptr;
      continue;
    }
    // The format has no such lists, but protobuf would recurse into them without a limit in an unknown field.
    if (token.text == "[" && block.in_list) fail_at(line, "a list starts within a list; look for a missing ']'");
    if (token.text == "[" || token.text == "]") block.in_list = token.text == "[";
    // Protobuf skips an unknown field, but then stops at the separator after it.
    if ((token.text == "," || token.text == ";") && block.field == nullptr && !block.in_list) {
      tokens.text.push_back('\n');
      continue;
    }
    if (token.type == Tokenizer::TYPE_IDENTIFIER) {
      block.field = block.message == nullptr ? nullptr : block.message->FindFieldByName(token.text);
    } else if (token.text == "{" || token.text == "<") {
      if (open_blocks.empty() && in_layer) tokens.layers.push_back({outer_field == "layers", index, index});
      open_blocks.push_back({line, block.field == nullptr ? nullptr : block.field->message_type()});
      if (std::ssize(open_blocks) > kMaxNesting) {
        fail_at(line, diagnose("blocks nest past the limit of {} levels; look for a missing '}}'", kMaxNesting));
      }
      if (std::ssize(tokens.layers) > kMaxLayers) {
        fail_at(line, diagnose("the net is past the limit of {} layers; split it", kMaxLayers));
      }
    } else if (token.text == "}" || token.text == ">") {
      if (open_blocks.empty()) fail_at(line, "this closes a block that was never opened; look for a missing '{'");
      open_blocks.pop_back();
      if (in_layer) tokens.layers.back().last = index;
    }
    tokens.text.append(token.text).push_back('\n');
  }
  if (const auto& error = scanner.error()) fail_at(error->line + 1, syntax_error(*error));
  if (!open_blocks.empty()) {
    fail_at(open_blocks.back().line,
            "this block is never closed; add the missing '}', or fetch the file again if it is cut off");
  }
  return tokens;
}

FileKind kind_of_text(std::string_view text) {
  static const std::set<std::string_view> net_fields = {"layer", "layers", "input"};
  static const std::set<std::string_view> solver_fields = {
      "net", "net_param", "train_net", "test_net", "base_lr", "lr_policy", "max_iter", "test_iter", "solver_mode"};
  Scanner scanner(text.substr(0, 1 << 20));
  for (int depth = 0; scanner.next();) {
    const std::string& word = scanner.token().text;
    depth += word == "{" || word == "[" ? 1 : word == "}" || word == "]" ? -1 : 0;  // "[net]" is no field.
    if (depth == 0 && net_fields.contains(word)) return FileKind::kNet;
    if (depth == 0 && solver_fields.contains(word)) return FileKind::kSolver;
    if (depth == 0 && word == "item") return FileKind::kLabelMap;
  }
  return FileKind::kUnknown;
}

}  // namespace netc::caffe
