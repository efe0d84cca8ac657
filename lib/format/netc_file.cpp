#include "format/netc_file.h"

#include <functional>
#include <numeric>

#include "base/bytes.h"
#include "base/file_mapping.h"
#include "base/hash.h"
#include "format/envelope.h"
#include "format/header.h"

namespace netc {
namespace {

// The first of them is `front`, and the others are the model's own constants.
std::vector<std::string_view> file_parts(const StoredModel& model, std::string& front) {
  refuse_custom_layers(model.graph, "a .netc file cannot hold");
  stored::Encoded encoded = stored::encode(model);
  front = stored::seal(encoded.header, encoded.weights, encoded.version);
  encoded.weights.insert(encoded.weights.begin(), front);
  return std::move(encoded.weights);
}

}  // namespace

SourceFile describe_source(const std::filesystem::path& path, const HeldFiles& held) {
  constexpr std::size_t kBlockBytes = 16 << 20;
  const FileBytes file = open_file(path, held);
  std::vector<std::uint64_t> hashes;
  for (std::size_t start = 0; start < file.bytes().size(); start += kBlockBytes) {
    const std::string_view block = file.bytes().substr(start, kBlockBytes);
    hashes.push_back(hash_bytes(block));
    if (file.is_in_place()) FileMapping::release(block);
  }
  return {path.filename(), hash_bytes(bytes_of(std::span(hashes)))};
}

void save_netc(const std::filesystem::path& path, const StoredModel& model) {
  std::string front;
  write_file(path, file_parts(model, front));
}

std::string netc_bytes(const StoredModel& model) {
  std::string front;
  const std::vector<std::string_view> parts = file_parts(model, front);
  std::string bytes;
  bytes.reserve(std::transform_reduce(parts.begin(), parts.end(), std::size_t{0}, std::plus<>(), std::ranges::size));
  for (const std::string_view part : parts) bytes += part;
  return bytes;
}

bool is_netc(std::string_view bytes) { return bytes.starts_with(stored::kMagic); }

void check_netc_start(const std::filesystem::path& path) {
  const FileBytes start = FileBytes::start_of(path);
  within({path}, [&] { stored::check_preamble(start.bytes(), start.file_size()); });
}

StoredModel load_netc(const std::filesystem::path& path, const HeldFiles& held) {
  const FileBytes file = open_file(path, held);
  try {
    return parse_netc(file.bytes(), file.owner());
  } catch (const Error& error) {  // A layer's line is one of the prototxt, not of this file.
    throw Error(error.kind(), error.diagnostic(), {.file = path, .layer = error.location().layer});
  }
}

StoredModel parse_netc(std::string_view bytes, const std::shared_ptr<const void>& owner) {
  const stored::Contents contents = stored::unseal(bytes);
  StoredModel model = stored::decode(contents.header, contents.weights, owner);
  verify(model.graph);
  return model;
}

}  // namespace netc
