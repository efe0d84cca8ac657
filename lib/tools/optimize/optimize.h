#pragma once

#include "compare/samples.h"
#include "netc/optimize.h"

namespace netc {

// Throws for options that no model could take.
void check_methods(const OptimizeOptions& options, const ModelOptions& loading);

// As the public one, for options that have passed that check, and with these samples in place of theirs.
OptimizedModel optimize(const Model& original, const OptimizeOptions& options, const Samples& samples);

}  // namespace netc
