#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What surrounds the contents of a .netc file: the magic, the version, the sizes and the checksum.
namespace netc::stored {

inline constexpr std::string_view kMagic = "\x89NETC\r\n\x1a";

inline constexpr std::uint32_t kFirstVersion = 1;
inline constexpr std::uint32_t kPicturesVersion = 2;  // Adds preprocessing and labels.
inline constexpr std::uint32_t kCompactVersion = 3;   // Adds fp16 and sparse matrices.
inline constexpr std::uint32_t kOnnxVersion =
    4;  // Adds what ONNX and Darknet need: operators, attributes, ports and letterboxes.

struct Contents {
  std::string_view header;
  std::string_view weights;
};

// The bytes that go before the weights: the preamble, the header and its padding.
std::string seal(std::string_view header, const std::vector<std::string_view>& weights,
                 std::uint32_t version = kFirstVersion);

// Throws unless a file of that size that starts so is whole, and of a known version.
void check_preamble(std::string_view start, std::size_t size);

// Throws unless the file is whole, undamaged and of a known version.
Contents unseal(std::string_view file);

}  // namespace netc::stored
