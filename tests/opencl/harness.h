#pragma once

#include <memory>
#include <string>

#include "opencl/backend.h"
#include "support/sketch.h"

// Tests tagged [kernels] are small enough to run again under Oclgrind.
namespace netc::test {

// The first OpenCL device, made to take the kernels for a GPU or those for a CPU, whichever it is.
struct Rig {
  bool gpu_form = false;
  std::string method;  // Taken wherever a convolution has one with this in its name.
  SessionOptions options;
  std::function<void(opencl::Traits&)> adjust;
  bool tries_bad_values = false;   // In check(), as well.
  bool keeps_to_one_tile = false;  // In place of `method`, since each other tile is a program to build.

  std::shared_ptr<Backend> backend() const;

  // Fails the test unless the results are the reference's, on these inputs or on seeded ones.
  // Gives the kernels that ran, each followed by "; ".
  std::string check(const Graph& graph, const std::vector<Tensor>& inputs = {}, float tolerance = 1e-4F) const;
};

// With Catch's generators, runs the rest of the test in each form.
Rig each_form();

}  // namespace netc::test
