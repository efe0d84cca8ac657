#include <algorithm>

#include "commands.h"
#include "common/console.h"
#include "common/json.h"
#include "describe.h"
#include "inspect/inspect.h"

namespace netc::app {
namespace {

bool is_dropped(const SourceLayer& layer, const LayerFacts& facts) {
  return !facts.runs && !facts.fused_into && !layer.inputs.empty();
}

std::string layers_text(const ModelFacts& facts) {
  const std::vector<SourceLayer>& layers = facts.model.layers();
  std::vector<TableRow> rows{{"layer", "type", "output", "parameters", "multiply-adds", "fusion"}};
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const LayerFacts& layer = facts.layers[i];
    std::vector<std::string> shapes(layer.shapes.size());
    std::ranges::transform(layer.shapes, shapes.begin(), [](const Shape& shape) { return to_string(shape); });
    const std::string fate = layer.fused_into               ? "into " + layers[*layer.fused_into].name
                             : is_dropped(layers[i], layer) ? "dropped"
                                                            : "";
    rows.push_back({layers[i].name, layers[i].type, fmt::format("{}", fmt::join(shapes, ", ")),
                    grouped(layer.parameters), grouped(layer.multiply_adds), fate});
  }
  rows.push_back({"total", "", "", grouped(facts.parameters), grouped(facts.multiply_adds)});
  return format_table(rows, "<<<>><");
}

std::string origin_text(const Model& model, const ModelFiles& files) {
  std::vector<std::string> paths;
  for (const std::filesystem::path& path : files.all()) paths.push_back(path);
  const std::string& name = internals(model).graph().name;
  std::string text =
      bold(printable(fmt::format("{}{}", name.empty() ? "" : name + ": ", fmt::join(paths, ", ")))) + '\n';
  if (!format_of(files).is_converted) return text;
  const Provenance made = internals(model).provenance();
  text += printable(fmt::format("made by {}{}{}", made.producer, made.options.empty() ? "" : " with ",
                                fmt::join(made.options, " "))) +
          '\n';
  for (const SourceFile& source : made.sources) {
    text += fmt::format("  from {} (hash {:016x})\n", printable(source.name), source.hash);
  }
  return text;
}

std::string info_text(const ModelFacts& facts, const ModelFiles& files) {
  const Model& model = facts.model;
  const auto [weights, values] = facts.footprint;
  return fmt::format(
      "{}{}{}\n{}\n{} run as {}\nmemory: at least {}, of which {} weights and {} values between layers\n",
      origin_text(model, files), describe_ports(model), describe_images(model), layers_text(facts),
      count_of(std::ssize(model.layers()), "layer"), count_of(std::ssize(internals(model).graph().nodes), "operation"),
      in_units(weights + values), in_units(weights), in_units(values));
}

Json origin_json(const Provenance& made) {
  Json sources = Json::array();
  for (const SourceFile& source : made.sources) {
    sources.push_back({{"name", source.name}, {"hash", fmt::format("{:016x}", source.hash)}});
  }
  return {{"producer", made.producer}, {"sources", sources}, {"options", made.options}, {"fused", made.fused}};
}

std::string info_json(const ModelFacts& facts, const ModelFiles& files) {
  const Model& model = facts.model;
  Json document = Json::parse(internals(model).layers_json());
  for (std::size_t i = 0; i < facts.layers.size(); ++i) {
    const LayerFacts& layer = facts.layers[i];
    const SourceLayer& source = model.layers()[i];
    document["layers"][i] = {{"name", source.name},
                             {"type", source.type},
                             {"shapes", layer.shapes},
                             {"parameters", layer.parameters},
                             {"multiply_adds", layer.multiply_adds},
                             {"fused_into", layer.fused_into ? Json(model.layers()[*layer.fused_into].name) : Json()},
                             {"dropped", is_dropped(source, layer)}};
  }
  document.update({{"parameters", facts.parameters},
                   {"multiply_adds", facts.multiply_adds},
                   {"operations", internals(model).graph().nodes.size()},
                   {"weight_bytes", facts.footprint.weights},
                   {"value_bytes", facts.footprint.values},
                   {"preprocessing", text_or_null(describe_preprocessing(model))},
                   {"labels", model.labels()},
                   {"origin", !format_of(files).is_converted ? Json() : origin_json(internals(model).provenance())}});
  return json_text(document);
}

}  // namespace

bool run_info(const Arguments& arguments) {
  const ModelFiles files = name_model(arguments.model);
  const ModelFacts facts = gather_facts(files, arguments.options);
  print(arguments.json ? info_json(facts, files) : info_text(facts, files));
  return true;
}

}  // namespace netc::app
