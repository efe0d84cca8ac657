#include "caffe/companions.h"

#include <google/protobuf/io/tokenizer.h>

#include <charconv>
#include <map>
#include <sstream>

#include "base/file.h"
#include "caffe/limits.h"
#include "caffe/read/stored_blob.h"
#include "caffe/read/tokens.h"
#include "caffe/read/wire.h"

namespace netc::caffe {
namespace {

constexpr Index kMostLabels = 1'000'000;

// `fields` are an item's, as they are written.
void add_item(std::map<std::string, std::string>& fields, std::vector<std::string>& names) {
  const std::string& number = fields[fields.contains("label") ? "label" : "id"];
  const std::string& name = fields[fields.contains("display_name") ? "display_name" : "name"];
  Index label = -1;
  std::from_chars(number.data(), number.data() + number.size(), label);
  if (label < 0 || label >= kMostLabels || name.find_first_of("\"'") != 0) {
    fail(ErrorKind::kFile, "an item needs a label from 0 to {}, and a name in quotes", kMostLabels - 1);
  }
  names.resize(std::max(std::ssize(names), label + 1));
  google::protobuf::io::Tokenizer::ParseString(name, &names[label]);
}

}  // namespace

Tensor read_blob_file(const std::filesystem::path& path) {
  const FileBytes start = FileBytes::start_of(path);
  try {
    require(start.file_size() <= kMaxCaffemodelBytes, "it is past protobuf's limit");
    kWire.check_start(start.bytes(), static_cast<Index>(start.file_size()));
    const FileBytes file(path);
    const StoredBlob blob(file.bytes(), false);
    return blob.read(blob.shape());
  } catch (const Error&) {
    throw Error(ErrorKind::kFile, "it is neither a .npy file nor a whole .binaryproto; save or fetch it again", {path});
  }
}

bool is_label_map(const std::filesystem::path& path) {
  const FileBytes file = FileBytes::start_of(path, 1 << 20);
  // A plain list of names may have "item" among them.
  return kind_of_text(file.bytes()) == FileKind::kLabelMap && file.bytes().find('{') != std::string_view::npos;
}

std::vector<std::string> read_label_map(const std::filesystem::path& path) {
  const Tokens tokens = within({path}, [&] {
    const FileBytes file = FileBytes::start_of(path, kMaxPrototxtBytes + 1);
    if (std::ssize(file.bytes()) > kMaxPrototxtBytes) {
      fail(ErrorKind::kFile, "it is past the limit of {} MB for a label map", kMaxPrototxtBytes >> 20);
    }
    return split_tokens(file.bytes(), false);
  });
  std::istringstream lines(tokens.text);
  std::vector<std::string> names;
  std::map<std::string, std::string> fields;
  std::string field;
  std::string before;
  int index = 0;
  for (std::string token; std::getline(lines, token); before = token, ++index) {
    if (token == ":") field = before;
    if (before == ":") fields[field] = token;
    if (token != "}") continue;
    within({path, tokens.line_of(index)}, [&] { add_item(fields, names); });
    fields.clear();
  }
  return names;
}

}  // namespace netc::caffe
