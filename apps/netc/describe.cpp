#include "describe.h"

#include "api/image_settings.h"
#include "base/colors_last.h"
#include "common/console.h"

namespace netc::app {

std::string grouped(Index number) {
  std::string digits = number == 0 ? "" : std::to_string(number);
  for (Index at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string in_units(Index bytes) {
  const auto amount = static_cast<double>(bytes);
  return amount < 1e6 ? fmt::format("{:.1f} kB", amount / 1e3) : fmt::format("{:.1f} MB", amount / 1e6);
}

std::string describe_ports(const Model& model) {
  std::vector<TableRow> rows;
  for (const InputInfo& input : model.inputs()) {
    const std::string shape = element_count(input.shape) > 0 ? to_string(input.shape) : "";
    rows.push_back({"input", input.name, shape, input.needed ? "" : "(no output needs it)"});
  }
  for (const OutputInfo& output : model.outputs()) {
    rows.push_back(
        {"output", output.name, to_string(output.shape), output.kind == OutputKind::kDetections ? "(at most)" : ""});
  }
  return format_table(rows, "<<<<");
}

std::string describe_preprocessing(const Model& model) {
  try {
    return preprocessor_for(model, first_picture_input(model.inputs())).describe();
  } catch (const Error& error) {
    const auto takes_images = [](const InputInfo& input) {
      return (input.shape.size() == 4 && input.shape[1] <= 3) || has_colors_last(input.shape);
    };
    return std::ranges::any_of(model.inputs(), takes_images) ? error.diagnostic().message(as_flag) : "";
  }
}

std::string describe_images(const Model& model) {
  const std::string preprocessing = describe_preprocessing(model);
  const std::vector<std::string> labels = model.labels();
  std::string text = preprocessing.empty() ? "" : fmt::format("images: {}\n", printable(preprocessing));
  if (!labels.empty()) {
    text +=
        printable(fmt::format("labels: {}, from '{}' to '{}'", labels.size(), labels.front(), labels.back())) + '\n';
  }
  return text;
}

}  // namespace netc::app
