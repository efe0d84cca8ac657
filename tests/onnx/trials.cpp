#include "onnx/trials.h"

#include <fstream>

#include "base/file.h"
#include "reference/evaluate.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

// An axis grows by what its name's first letter says, or else as the batch does.
struct Growth {
  Index batch;
  Index height;
  Index width;
};

std::vector<Shape> grown(const Graph& graph, const onnx::Network& network, const Growth& growth) {
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    Shape& shape = shapes.emplace_back(graph.shape(graph.inputs[i].value));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string& name = network.inputs.at(i).dimensions[axis].name;
      if (!name.empty()) shape[axis] += name[0] == 'h' ? growth.height : name[0] == 'w' ? growth.width : growth.batch;
    }
  }
  return shapes;
}

// Thousands of these would take long if each waited for the disk, as write_file does.
void write_tensor(const std::filesystem::path& path, const std::string& name, const Tensor& tensor) {
  std::ofstream(path, std::ios::binary) << onnx::tensor_bytes(name, tensor);
}

bool takes(Graph graph, const std::vector<Shape>& shapes) { return try_resize_inputs(graph, shapes); }

}  // namespace

void check_in_onnxruntime(const Workspace& workspace, const std::string& folders) {
  const std::filesystem::path python = project_file("build-venv/bin/python");
  if (!exists(python)) FAIL("ONNX Runtime is missing; scripts/test installs it");
  const Outcome outcome = workspace.run(
      fmt::format("'{}' '{}' {}", python.native(), project_file("tests/onnx/run_test_data.py").native(), folders));
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
}

void Trials::add(const std::string& name, const Graph& graph, const OnnxOptions& options, Index most_bytes) {
  INFO(name);
  const onnx::Export exported(graph, options);
  make_folders(workspace_ / name);
  FileSet files;
  add_model(files, workspace_ / name / "model.onnx", exported.network(), {}, most_bytes);
  files.commit();

  std::set<std::vector<Shape>> done;
  for (const Growth growth : {Growth{0, 0, 0}, {2, 0, 0}, {0, 1, 2}, {1, 8, 4}}) {
    const std::vector<Shape> shapes = grown(graph, exported.network(), growth);
    if (!takes(graph, shapes) || !done.insert(shapes).second) continue;
    const std::filesystem::path folder = workspace_ / name / fmt::format("test_data_set_{}", done.size() - 1);
    make_folders(folder);
    std::vector<Tensor> inputs;
    for (const Shape& shape : shapes) {
      const std::size_t i = inputs.size();
      inputs.push_back(random_tensor(shape, ++seed_));
      write_tensor(folder / fmt::format("input_{}.pb", i), graph.inputs[i].name, inputs[i]);
    }
    const std::vector<Tensor> outputs = reference::run(graph, inputs);
    for (std::size_t i = 0; i < outputs.size(); ++i)
      write_tensor(folder / fmt::format("output_{}.pb", i), graph.outputs[i].name, outputs[i]);
  }
  resized_ += std::ssize(done) - 1;
}

void Trials::add_both(const std::string& name, const Graph& graph) {
  add(name, graph);
  add(name + "-dynamic", graph, {.dynamic = true});
}

void Trials::add_drawings(const std::string& name, std::uint32_t count, Values (*draw)(Drawing&)) {
  for (std::uint32_t seed = 1; seed <= count; ++seed) {
    Drawing drawing(seed);
    add_both(fmt::format("{}{}", name, seed), drawing.finish(draw(drawing)));
  }
}

}  // namespace netc::test
