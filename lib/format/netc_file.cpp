#include "format/netc_file.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/file_mapping.h"
#include "base/hash.h"
#include "format/envelope.h"
#include "format/header.h"

namespace netc {

SourceFile describe_source(const std::filesystem::path& path) {
  constexpr std::size_t kBlockBytes = 16 << 20;
  const MappedFile file(path);
  std::vector<std::uint64_t> hashes;
  for (std::size_t start = 0; start < file.bytes().size(); start += kBlockBytes) {
    const std::string_view block = file.bytes().substr(start, kBlockBytes);
    hashes.push_back(hash_bytes(block));
    FileMapping::release(block);
  }
  return {path.filename(), hash_bytes(bytes_of(std::span(hashes)))};
}

void save_netc(const std::filesystem::path& path, const Graph& graph, const Provenance& provenance,
               const PictureSettings& pictures) {
  const stored::Encoded encoded = stored::encode(graph, provenance, pictures);
  // The lowest version that holds it all, so that earlier releases open what they can.
  const std::uint32_t version = pictures.empty() ? stored::kFirstVersion : stored::kPicturesVersion;
  const std::string front = stored::seal(encoded.header, encoded.weights, version);
  std::vector<std::string_view> parts = {front};
  parts.insert(parts.end(), encoded.weights.begin(), encoded.weights.end());
  write_file(path, parts);
}

bool is_netc(std::string_view bytes) { return bytes.starts_with(stored::kMagic); }

StoredModel load_netc(const std::filesystem::path& path) {
  const MappedFile file(path);
  try {
    return parse_netc(file.bytes(), file.owner());
  } catch (const Error& error) {  // A layer's line is one of the prototxt, not of this file.
    throw Error(error.kind(), error.cause(), {.file = path, .layer = error.location().layer});
  }
}

StoredModel parse_netc(std::string_view bytes, const std::shared_ptr<const void>& owner) {
  const stored::Contents contents = stored::unseal(bytes);
  StoredModel model = stored::decode(contents.header, contents.weights, owner);
  verify(model.graph);
  return model;
}

}  // namespace netc
