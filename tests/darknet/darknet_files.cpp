#include "darknet/darknet_files.h"

#include <algorithm>

#include "base/bytes.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"

namespace netc::test {

std::string cfg_text(const Shape& input, std::string sections) {
  std::ranges::replace(sections, ' ', '\n');
  return fmt::format("[net]\nchannels={}\nheight={}\nwidth={}\n{}\n", input[1], input[2], input[3], sections);
}

std::string weights_bytes(const std::vector<float>& values) {
  const std::vector<std::int32_t> header{0, 2, 5, 1000, 0};
  return std::string(bytes_of(std::span(header))).append(bytes_of(std::span(values)));
}

ModelFiles DarknetFiles::files() const {
  ModelFiles files{.net = "net.cfg", .held = {{"net.cfg", FileBytes::holding(cfg)}}};
  if (!weights.empty()) files.held.emplace(files.weights = "net.weights", FileBytes::holding(weights));
  return files;
}

std::string DarknetFiles::error() const {
  return error_of([&] { import(); });
}

Tensor DarknetFiles::run(const Tensor& input) const {
  Graph graph = import().graph;
  verify(graph);
  resize_inputs(graph, std::span(&input.shape(), 1));
  const std::vector<Tensor> plain = reference::run(graph, std::vector{input});
  fuse(graph);
  check_close(reference::run(graph, std::vector{input}), plain);
  return plain.front();
}

}  // namespace netc::test
