#include <google/protobuf/text_format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "caffe/read/net.h"
#include "caffe/read/parse_log.h"
#include "caffe/read/tokens.h"
#include "importer/messages.h"

namespace netc::caffe {
namespace {

using google::protobuf::Message;

// Gives the warnings, which are about fields that the message's schema lacks.
std::vector<ParseMessage> parse(const Tokens& tokens, Message& message) {
  ParseLog log;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&log);
  parser.AllowUnknownField(true);
  parser.AllowPartialMessage(true);
  if (!parser.ParseFromString(tokens.text, &message)) {
    const ParseMessage error = log.error.value_or(ParseMessage{});
    // Protobuf reports these only once it has moved on to the next token.
    const bool is_late = error.text.starts_with("Unknown enum") || error.text.starts_with("Invalid value");
    throw Error(ErrorKind::kModel, syntax_error(error), {.line = tokens.line_of(error.line - (is_late ? 1 : 0))});
  }
  return std::move(log.warnings);
}

// Each warning reads: Message type "T" has no field named "f". It comes at the token after the name.
void record_unknown_fields(const std::vector<ParseMessage>& warnings, const Tokens& tokens, Net& net) {
  for (const ParseMessage& warning : warnings) {
    const std::string& text = warning.text;
    const std::size_t type = text.find('"') + 1;
    const std::size_t name = text.find("no field named \"");
    if (name == std::string::npos) continue;
    const auto quoted = [&](std::size_t start) { return text.substr(start, text.find('"', start) - start); };
    const int token = warning.line - 1;
    const auto layer = std::ranges::lower_bound(tokens.layers, token, {}, &LayerTokens::last);
    const bool in_layer = layer != tokens.layers.end() && layer->first < token;
    UnknownField field{google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(quoted(type)),
                       quoted(text.find('"', name) + 1), tokens.line_of(token)};
    if (const auto choice = tokens.unknown_choices.find(token); choice != tokens.unknown_choices.end()) {
      field.name.pop_back();
      field.value = choice->second;
    }
    (in_layer ? net.layers[layer - tokens.layers.begin()].unknown_fields : net.unknown_fields)
        .push_back(std::move(field));
  }
}

void add_fork_parameters(std::string_view text, const std::filesystem::path& schema, Net& net) {
  const std::shared_ptr<Message> fork_net = new_fork_net(schema);
  const Tokens tokens = split_tokens(text, false);
  parse(tokens, *fork_net);
  std::map<bool, int> seen;
  for (std::size_t i = 0; i < tokens.layers.size(); ++i) {
    const bool is_legacy = tokens.layers[i].is_legacy;
    const auto* field = fork_net->GetDescriptor()->FindFieldByName(is_legacy ? "layers" : "layer");
    if (field == nullptr || !field->is_repeated() || field->message_type() == nullptr) continue;
    const Message& layer = fork_net->GetReflection()->GetRepeatedMessage(*fork_net, field, seen[is_legacy]++);
    net.layers[i].parameters = std::make_shared<Parameters>(parameters_json(layer));
  }
}

}  // namespace

Net read_prototxt(const ModelFiles& files, const ModelOptions& options) {
  const FileBytes file = open_as(FileKind::kNet, files.net, files.held);
  Net net{.file = files.net};
  within({net.file}, [&] {
    const Tokens tokens = split_tokens(file.bytes(), true);
    pb::NetParameter& parsed = net.header;
    const std::vector<ParseMessage> warnings = parse(tokens, parsed);
    require(std::ssize(tokens.layers) == parsed.layer_size() + parsed.layers_size(), "its layers cannot be told apart");
    require(!tokens.layers.empty() || parsed.input_size() > 0, "it has no layers; name the prototxt of a net");

    auto current = parsed.mutable_layer()->begin();
    auto legacy = parsed.layers().begin();
    for (const LayerTokens& layer : tokens.layers) {
      net.layers.push_back(
          {layer.is_legacy ? upgrade(*legacy++) : std::move(*current++), tokens.line_of(layer.first - 1)});
    }
    parsed.clear_layer();
    parsed.clear_layers();
    record_unknown_fields(warnings, tokens, net);
    if (!options.proto.empty()) add_fork_parameters(file.bytes(), options.proto, net);
    if (!options.custom_layers.empty()) add_fields(file.bytes(), net);
    fold_padding_layers(net);
  });
  return net;
}

}  // namespace netc::caffe
