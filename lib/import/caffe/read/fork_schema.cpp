#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "base/error.h"
#include "base/file.h"
#include "caffe/limits.h"
#include "caffe/read/net.h"
#include "caffe/read/parse_log.h"

namespace netc::caffe {
namespace {

namespace protobuf = google::protobuf;

// Each member needs those before it.
struct ForkNet {
  protobuf::DescriptorPool pool;
  protobuf::DynamicMessageFactory factory;
  std::unique_ptr<protobuf::Message> message;
};

// Protobuf recurses, without a limit, into nested blocks and along messages that hold one another.
bool has_too_many_blocks(std::string_view text) {
  protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  ParseLog ignored;
  protobuf::io::Tokenizer tokenizer(&stream, &ignored);
  for (Index depth = 0, blocks = 0; tokenizer.Next();) {
    const std::string& token = tokenizer.current().text;
    if (token == "{" && (++depth > kMaxNesting || ++blocks > kMaxSchemaBlocks)) return true;
    if (token == "}" && depth > 0) --depth;
  }
  return false;
}

}  // namespace

std::shared_ptr<protobuf::Message> new_fork_net(const std::filesystem::path& path) {
  const auto refuse = [&](Diagnostic fault, int line = 0) {
    throw Error(ErrorKind::kFile, std::move(fault), {path, line});
  };
  if (FileBytes::start_of(path, 0).file_size() > kMaxPrototxtBytes)
    refuse("it is too large for a .proto file; name the fork's caffe.proto");
  const FileBytes file(path);
  if (has_too_many_blocks(file.bytes())) {
    refuse(diagnose("it is past the limit of {} blocks, or of {} levels of them; name the fork's caffe.proto",
                    kMaxSchemaBlocks, kMaxNesting));
  }
  protobuf::io::ArrayInputStream stream(file.bytes().data(), static_cast<int>(file.bytes().size()));
  ParseLog log;
  protobuf::io::Tokenizer tokenizer(&stream, &log);
  protobuf::compiler::Parser parser;
  parser.RecordErrorsTo(&log);
  protobuf::FileDescriptorProto source;
  const LogSilencer quiet;  // Older forks have no `syntax` line, which protobuf would complain of.
  parser.Parse(&tokenizer, &source);
  if (log.error) refuse(syntax_error(*log.error), log.error->line + 1);

  source.set_name("fork.proto");
  const auto fork = std::make_shared<ForkNet>();
  SchemaLog faults;
  const protobuf::FileDescriptor* schema = fork->pool.BuildFileCollectingErrors(source, &faults);
  if (schema == nullptr) refuse(faults.error);
  const protobuf::Descriptor* net = schema->FindMessageTypeByName("NetParameter");
  if (net == nullptr) refuse("it has no message NetParameter; name the fork's caffe.proto");
  fork->message.reset(fork->factory.GetPrototype(net)->New());
  return {fork, fork->message.get()};
}

}  // namespace netc::caffe
