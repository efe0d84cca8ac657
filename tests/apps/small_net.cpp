#include "apps/small_net.h"

#include "base/bytes.h"
#include "caffe/nets.h"
#include "data/npy.h"
#include "support/tensors.h"

namespace netc::test {

std::string small_weights(float gain) { return stored_layer("fc", {Tensor({3, 2}, {gain, 0, 0, gain, gain, -gain})}); }

void write_small_net(const Workspace& workspace, const std::string& stem, float gain) {
  workspace.write(stem + ".prototxt", kSmallNet);
  workspace.write(stem + ".caffemodel", small_weights(gain));
}

std::string raw_floats(const std::vector<float>& values) { return std::string(bytes_of(std::span(values))); }

std::vector<float> output_of(const Workspace& workspace, const std::string& arguments, const std::string& blob) {
  const ScratchFolder results;
  workspace.succeed(fmt::format("netrun {} --output-dir='{}'", arguments, results.path().native()));
  return values_of(read_npy(results.path() / npy_file_name(blob)));
}

}  // namespace netc::test
