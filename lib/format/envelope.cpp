#include "format/envelope.h"

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "executor/pool.h"
#include "executor/topology.h"
#include "format/header.h"

namespace netc::stored {
namespace {

struct Preamble {
  std::array<char, kMagic.size()> magic;
  std::uint64_t checksum;  // Of all that follows it.
  std::uint32_t version;
  std::uint32_t header_bytes;
  std::uint64_t file_bytes;
};
static_assert(sizeof(Preamble) == 32);

// The hash of the hashes of each MiB, so that threads can share the work.
std::uint64_t checksum(std::vector<std::string_view> file) {
  constexpr std::size_t kBlockBytes = 1 << 20;
  file.front().remove_prefix(offsetof(Preamble, version));
  std::vector<std::vector<std::string_view>> blocks;
  for (auto part = file.begin(); part != file.end();) {
    std::vector<std::string_view> block;
    std::size_t room = kBlockBytes;
    while (room > 0 && part != file.end()) {
      block.push_back(part->substr(0, room));
      room -= block.back().size();
      part->remove_prefix(block.back().size());
      if (part->empty()) ++part;
    }
    if (room < kBlockBytes) blocks.push_back(std::move(block));
  }
  constexpr Index kMostThreads = 4;  // More would only wait for memory.
  std::vector<std::uint64_t> hashes(blocks.size());
  Lease(std::min({std::ssize(blocks) / 2, Index{allowed_processors()}, kMostThreads}))
      .team()
      .for_each(std::ssize(blocks), [&](Index i) { hashes[i] = hash_bytes(blocks[i]); });
  return hash_bytes(bytes_of(std::span(hashes)));
}

}  // namespace

std::string seal(std::string_view header, const std::vector<std::string_view>& weights, std::uint32_t version) {
  std::string front = std::string(sizeof(Preamble), '\0').append(header);
  front += padding_after(front.size());
  std::vector<std::string_view> file = {front};
  file.insert(file.end(), weights.begin(), weights.end());

  Preamble preamble{.version = version, .header_bytes = static_cast<std::uint32_t>(header.size())};
  kMagic.copy(preamble.magic.data(), kMagic.size());
  for (const std::string_view part : file) preamble.file_bytes += part.size();
  std::memcpy(front.data(), &preamble, sizeof(preamble));
  preamble.checksum = checksum(file);
  std::memcpy(front.data(), &preamble, sizeof(preamble));
  return front;
}

void check_preamble(std::string_view start, std::size_t size) {
  if (!start.starts_with(kMagic)) fail(ErrorKind::kFile, "it is not a .netc file; make one with netc convert");
  if (start.size() < sizeof(Preamble)) fail(ErrorKind::kFile, "it is cut off; copy or convert it again");
  const auto preamble = read_unaligned<Preamble>(start.data());
  if (preamble.version < kFirstVersion || preamble.version > kOnnxVersion) {
    fail(ErrorKind::kFile,
         "its format version is {}, and this release reads {} to {}; upgrade, or convert the model again",
         preamble.version, kFirstVersion, kOnnxVersion);
  }
  if (size != preamble.file_bytes) {
    fail(ErrorKind::kFile, "it is {}: it has {} bytes, and should have {}; copy or convert it again",
         size < preamble.file_bytes ? "cut off" : "damaged", size, preamble.file_bytes);
  }
}

Contents unseal(std::string_view file) {
  check_preamble(file, file.size());
  const auto preamble = read_unaligned<Preamble>(file.data());
  const std::size_t header_end = sizeof(Preamble) + preamble.header_bytes;
  const std::size_t weights_start = header_end + padding_after(header_end).size();
  if (weights_start > file.size() || checksum({file}) != preamble.checksum) {
    fail(ErrorKind::kFile, "it is damaged: its checksum is wrong; copy or convert it again");
  }
  return {file.substr(sizeof(Preamble), preamble.header_bytes), file.substr(weights_start)};
}

}  // namespace netc::stored
