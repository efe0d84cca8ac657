#pragma once

#include "base/shape.h"

namespace netc::caffe {

inline constexpr Index kMaxCaffemodelBytes = (Index{1} << 31) - 1;  // Protobuf's own limit.
inline constexpr Index kMaxPrototxtBytes = Index{64} << 20;
inline constexpr Index kMaxNesting = 32;
inline constexpr Index kMaxSchemaBlocks = 5'000;
inline constexpr Index kMaxLayers = 100'000;
inline constexpr Index kMaxBlobsPerLayer = 1'000;
inline constexpr Index kMaxTiles = 65'536;
inline constexpr Index kMaxBoxesPerCell = 1'024;

}  // namespace netc::caffe
