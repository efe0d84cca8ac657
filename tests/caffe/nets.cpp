#include "nets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/bytes.h"
#include "passes/fuse.h"
#include "reference/evaluate.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes.push_back(static_cast<char>(value | 128));
  return bytes + static_cast<char>(value);
}

ModelFiles write(const NetFiles& net, const ScratchFolder& folder) {
  ModelFiles files;
  if (!net.prototxt.empty()) files.net = folder.write("net.prototxt", net.prototxt);
  if (!net.caffemodel.empty()) files.weights = folder.write("net.caffemodel", net.caffemodel);
  return files;
}

}  // namespace

std::string varint_field(int number, std::uint64_t value) { return varint(number << 3) + varint(value); }

std::string block_field(int number, std::string_view payload) {
  return varint(number << 3 | 2) + varint(payload.size()) + std::string(payload);
}

std::string shape_field(const Shape& shape) {
  std::string sizes;
  for (const Index size : shape) sizes += varint(size);
  return block_field(7, block_field(1, sizes));
}

std::string stored_blob(const Tensor& tensor) {
  return block_field(5, bytes_of(tensor.values())) + shape_field(tensor.shape());
}

std::string stored_layer(std::string_view name, const std::vector<Tensor>& blobs, std::string_view more) {
  std::string fields = block_field(1, name).append(more);
  for (const Tensor& blob : blobs) fields += block_field(7, stored_blob(blob));
  return block_field(100, fields);
}

std::string input(std::string_view name, const Shape& shape) {
  return layer(name, "Input", {}, fmt::format("input_param {{ shape {{ dim: [{}] }} }}", fmt::join(shape, ", ")));
}

std::string layer(std::string_view name, std::string_view type, const std::vector<std::string>& bottoms,
                  std::string_view more) {
  std::string text = fmt::format("layer {{ name: '{0}' type: '{1}' top: '{0}' ", name, type);
  for (const std::string& bottom : bottoms) text += fmt::format("bottom: '{}' ", bottom);
  return text.append(more).append(" }\n");
}

std::string in_place(std::string_view name, std::string_view type, std::string_view blob, std::string_view more) {
  return fmt::format("layer {{ name: '{0}' type: '{1}' bottom: '{2}' top: '{2}' {3} }}\n", name, type, blob, more);
}

Import NetFiles::import() const {
  const ScratchFolder folder;
  ModelOptions unfused = options;
  unfused.fuse = false;
  Import result = import_model(write(*this, folder), unfused, weights);
  verify(result.graph);
  return result;
}

Findings NetFiles::check() const {
  const ScratchFolder folder;
  const ModelFiles files = write(*this, folder);
  return importer_of(files)->check(files, options);
}

std::string NetFiles::error() const {
  return error_of([&] { import(); });
}

std::vector<Tensor> NetFiles::run(const std::vector<Tensor>& inputs) const {
  Graph graph = import().graph;
  std::vector<Tensor> outputs = reference::run(graph, inputs);
  fuse(graph);
  check_close(reference::run(graph, inputs), outputs, 1e-5F);
  return outputs;
}

void check_layer(std::string_view type, std::string_view parameters, const std::vector<Tensor>& inputs,
                 const std::vector<Tensor>& expected, const std::vector<Tensor>& weights) {
  INFO(type << " " << parameters);
  NetFiles net;
  std::vector<std::string> bottoms;
  for (const Tensor& tensor : inputs)
    net.prototxt += input(bottoms.emplace_back(fmt::format("x{}", bottoms.size())), tensor.shape());
  std::string more(parameters);
  for (std::size_t i = 1; i < expected.size(); ++i) more += fmt::format(" top: 'y{}'", i);
  net.prototxt += layer("y", type, bottoms, more);
  if (!weights.empty()) net.caffemodel = stored_layer("y", weights);
  check_close(net.run(inputs), expected, 1e-5F);
}

std::vector<std::string> names_of(const std::vector<Port>& ports) {
  std::vector<std::string> names(ports.size());
  std::ranges::transform(ports, names.begin(), &Port::name);
  return names;
}

}  // namespace netc::test
