#pragma once

#include "report.h"
#include "run.h"

namespace netc::app {

// Times the layers of an unfused model alone, or the whole of it backward, and writes the files that were asked for.
// Adds the results to the report, and takes from it the numbers of runs.
void run_benchmark(const Model& model, std::span<const Tensor> inputs, const DeviceOptions& device,
                   const Arguments& arguments, Report& report);

}  // namespace netc::app
