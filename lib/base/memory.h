#pragma once

#include <memory>

#include "base/shape.h"

namespace netc {

// A cache line, and the widest vector.
inline constexpr Index kAlignmentBytes = 64;
inline constexpr Index kAlignmentFloats = kAlignmentBytes / sizeof(float);

// Aligned and uninitialised; on huge pages if large. Throws an Error if the memory is not to be had.
std::shared_ptr<float> allocate_floats(Index count);

// The same, but a large block goes back to the system when it is freed, where malloc might keep it.
std::shared_ptr<float> allocate_pages(Index count);

}  // namespace netc
