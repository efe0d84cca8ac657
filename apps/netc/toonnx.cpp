#include <fmt/format.h>

#include <algorithm>

#include "commands.h"
#include "common/console.h"
#include "common/result_files.h"
#include "toonnx/save.h"

namespace netc::app {
namespace {

// Such as "batch x 3 x 224 x 224".
TableRow describe(const std::string& kind, const onnx::Signature& port) {
  std::vector<std::string> sizes = map_each(port.dimensions, [&](const onnx::Dimension& axis) {
    return axis.size ? std::to_string(*axis.size) : axis.name.empty() ? "?" : axis.name;
  });
  return {kind, port.name, sizes.empty() ? "scalar" : fmt::format("{}", fmt::join(sizes, " x "))};
}

}  // namespace

bool run_toonnx(const Arguments& arguments) {
  const Model model = load_to_write(arguments);
  const std::filesystem::path output = output_path(arguments, ".onnx");
  ResultFiles(internals(model).sources()).claim(output, ".onnx");
  const onnx::Saved saved = onnx::save(model, output, arguments.onnx, arguments.test_data);
  std::ranges::for_each(saved.notes, log_note);

  std::vector<TableRow> rows =
      map_each(saved.inputs, [&](const onnx::Signature& input) { return describe("input", input); });
  for (const onnx::Signature& port : saved.outputs) rows.push_back(describe("output", port));
  std::string text = format_table(rows, "<<<");
  text += fmt::format("{} became {} of opset {}\n", count_of(std::ssize(model.layers()), "layer"),
                      count_of(saved.nodes, "node"), onnx::kOpset);
  for (const std::filesystem::path& file : saved.files) text += wrote_line(file);
  if (!arguments.test_data.empty())
    text += fmt::format("wrote test data in {}\n", printable(arguments.test_data.native()));
  print(text);
  return true;
}

}  // namespace netc::app
