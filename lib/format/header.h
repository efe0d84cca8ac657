#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "format/netc_file.h"

// A model as the protobuf header and the weights of a .netc file.
namespace netc::stored {

inline constexpr Index kAlignment = 64;

// The zeros that follow `size` bytes, up to the next multiple of kAlignment.
std::string_view padding_after(std::size_t size);

struct Encoded {
  std::string header;
  std::vector<std::string_view> weights;  // The graph's own constants, and the padding between them.
  std::uint32_t version = 0;              // The lowest that holds it all, so that earlier releases open what they can.
};

Encoded encode(const StoredModel& model);

// The constants are views of `weights`, which `owner` keeps. The graph is not yet verified.
StoredModel decode(std::string_view header_bytes, std::string_view weights, const std::shared_ptr<const void>& owner);

}  // namespace netc::stored
