#pragma once

#include <string>

#include "benchmark/benchmark.h"
#include "common/json.h"

namespace netc::app {

// The text and the CSV have a row for each layer and direction.
std::string benchmark_text(const Benchmark& benchmark);
std::string benchmark_csv(const Benchmark& benchmark);
// The fields that it adds to a report.
Json benchmark_json(const Benchmark& benchmark);

}  // namespace netc::app
