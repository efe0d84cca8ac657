#include "caffe/read/net.h"

#include <google/protobuf/io/tokenizer.h>

#include <sstream>

#include "caffe/read/tokens.h"

namespace netc::caffe {
namespace {

// Walks tokens that protobuf's parser has accepted, and that lie within balanced blocks.
class FieldReader {
 public:
  FieldReader(std::span<const std::string> tokens, Fields& fields) : rest_(tokens), fields_(fields) {}

  // Up to and including the token that closes the block.
  void read_block(const std::string& prefix) {
    while (!skip("}") && !skip(">") && !rest_.empty()) {
      std::string path = prefix + take();
      if (path.ends_with('[')) {  // The name of an extension.
        while (!path.ends_with(']') && !rest_.empty()) path += take();
      }
      skip(":");
      read_value(path);
      if (!skip(",")) skip(";");
    }
  }

 private:
  void read_value(const std::string& path) {
    if (skip("{") || skip("<")) return read_block(path + '.');
    if (skip("[")) {
      for (; !skip("]") && !rest_.empty(); skip(",")) read_value(path);
      return;
    }
    std::string value = skip("-") ? "-" : "";
    if (!is_at_string()) value += take();
    while (is_at_string()) google::protobuf::io::Tokenizer::ParseStringAppend(take(), &value);
    if (!path.starts_with("blobs.")) fields_[path].push_back(std::move(value));
  }

  bool is_at_string() const { return !rest_.empty() && (rest_[0].starts_with('"') || rest_[0].starts_with('\'')); }

  std::string take() { return rest_.empty() ? "" : std::exchange(rest_, rest_.subspan(1)).front(); }

  bool skip(std::string_view token) {
    const bool is_next = !rest_.empty() && rest_.front() == token;
    if (is_next) rest_ = rest_.subspan(1);
    return is_next;
  }

  std::span<const std::string> rest_;
  Fields& fields_;
};

}  // namespace

void add_fields(std::string_view text, Net& net) {
  const Tokens tokens = split_tokens(text, false);
  std::istringstream lines(tokens.text);
  int next = 0;
  for (std::size_t i = 0; i < tokens.layers.size(); ++i) {
    std::vector<std::string> inside;
    for (std::string token; next <= tokens.layers[i].last && std::getline(lines, token); ++next) {
      if (next > tokens.layers[i].first && !token.empty()) inside.push_back(token);
    }
    FieldReader(inside, net.layers[i].fields).read_block("");
  }
}

}  // namespace netc::caffe
