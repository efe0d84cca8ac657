#pragma once

#include <string>

#include "benchmark/benchmark.h"

namespace netc {

// An SVG chart of the layers that ran alone, under the device's peaks.
std::string roofline_svg(const Benchmark& benchmark);

}  // namespace netc
