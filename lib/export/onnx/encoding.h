#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/file_set.h"
#include "onnx/network.h"

// ONNX's files. The weights go from where they lie to the disk, and are never copied into a message.
namespace netc::onnx {

// Protobuf's parsers take no more than 2 GB. This leaves room for the metadata.
inline constexpr Index kMostFileBytes = std::numeric_limits<std::int32_t>::max() - (16 << 20);

// Keys and values for the model's metadata_props.
using Metadata = std::vector<std::pair<std::string, std::string>>;

// Adds the model, and gives the paths of its files. If it would be larger than `most_bytes`, its weights go to
// "<path>.<their hash>.data" first, so that a model never meets another one's weights.
std::vector<std::filesystem::path> add_model(FileSet& files, const std::filesystem::path& path, const Network& network,
                                             const Metadata& metadata, Index most_bytes = kMostFileBytes);

// Whether these are the bytes of an undamaged model that holds its own weights, and was written with this metadata.
bool has_metadata(std::string_view model, const Metadata& metadata);

// A TensorProto, as in ONNX's test data.
std::string tensor_bytes(std::string_view name, const Tensor& tensor);

}  // namespace netc::onnx
