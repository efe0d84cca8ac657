#include "dot/dot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/printable.h"

namespace netc {
namespace {

// A line of a label. Graphviz reads backslashes and entities even within quotes.
std::string escaped(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  const std::string shown = xml_safe(text);
  std::string result;
  std::size_t letters = 0;
  for (const char letter : shown) {
    const bool continues_letter = (letter & 0xC0) == 0x80;
    if (!continues_letter && ++letters > kLongest) return result + "...";
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
    if (letter == '&') result += "amp;";
  }
  return result;
}

std::string_view type_color(const std::string& type, const LayerCost& layer) {
  if (layer.multiply_adds > 0) return "#bcd7f5";
  if (type == "Pooling") return "#c9e8c0";
  return layer.parameters > 0 ? "#e3d5f2" : "#eeeeee";
}

class DotWriter {
 public:
  DotWriter(const Graph& graph, std::span<const LayerCost> layers, const DotOptions& options)
      : graph_(graph), layers_(layers), options_(options) {
    for (const auto& [name, ms] : options.times) {
      total_ms_ += ms;
      longest_ms_ = std::max(longest_ms_, ms);
    }
  }

  std::string write() {
    text_ = fmt::format(
        "digraph net {{\n  rankdir={}; ranksep=0.3; nodesep=0.25;\n"
        "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=11, color=\"#555555\"];\n"
        "  edge [color=\"#555555\", arrowsize=0.7];\n",
        options_.across ? "LR" : "TB");
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) add_port(fmt::format("in{}", i), graph_.inputs[i]);
    const std::vector<std::string> writers = options_.fused ? add_operations() : add_layers();
    for (std::size_t i = 0; i < graph_.outputs.size(); ++i) {
      add_port(fmt::format("out{}", i), graph_.outputs[i]);
      add_edge(writers[i], fmt::format("out{}", i));
    }
    if (!options_.times.empty() && !has_time_) {
      fail(ErrorKind::kInput, "the profile names no layer of this net; make one with netrun MODEL --trace=FILE");
    }
    return text_ + "}\n";
  }

 private:
  static std::string box_of(LayerId layer) { return fmt::format("layer{}", layer); }

  // These two give the box that writes each of the net's outputs.
  std::vector<std::string> add_layers() {
    std::map<std::string, std::string> writers;
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) writers[graph_.inputs[i].name] = fmt::format("in{}", i);
    for (LayerId id = 0; id < std::ssize(layers_); ++id) {
      const SourceLayer& layer = graph_.layers[id];
      if (layer.inputs.empty() && !layer.outputs.empty() && writers.contains(layer.outputs.front())) continue;
      add_box(id, {});
      for (const std::string& blob : layer.inputs) add_edge(writers[blob], box_of(id));
      for (const std::string& blob : layer.outputs) writers[blob] = box_of(id);
    }
    return map_each(graph_.outputs, [&](const Port& output) { return writers[output.name]; });
  }

  std::vector<std::string> add_operations() {
    std::map<LayerId, std::set<LayerId>> companions;
    std::vector<std::string> writers(graph_.values.size());
    for (std::size_t i = 0; i < graph_.inputs.size(); ++i) writers[graph_.inputs[i].value] = fmt::format("in{}", i);
    for (const Node& node : graph_.nodes) {
      if (node.layers.empty()) continue;
      companions[node.layers.front()].insert(node.layers.begin() + 1, node.layers.end());
      for (const ValueId value : node.inputs) add_edge(writers[value], box_of(node.layers.front()));
      for (const ValueId value : node.outputs) writers[value] = box_of(node.layers.front());
    }
    for (const auto& [layer, others] : companions) add_box(layer, others);
    return map_each(graph_.outputs, [&](const Port& output) { return writers[output.value]; });
  }

  void add_port(const std::string& box, const Port& port) {
    const Shape& shape = graph_.shape(port.value);
    text_ += fmt::format("  {} [label=\"{}\\n{}\", shape=box, style=filled, fillcolor=white];\n", box,
                         escaped(port.name), element_count(shape) > 0 ? to_string(shape) : "");
  }

  void add_box(LayerId id, const std::set<LayerId>& companions) {
    const SourceLayer& layer = graph_.layers[id];
    std::vector<std::string> lines{escaped(layer.name), escaped(layer.type)};
    std::vector<std::string_view> names =
        map_each(companions, [&](const LayerId other) -> std::string_view { return graph_.layers[other].name; });
    if (!names.empty()) lines.push_back(escaped(fmt::format("+ {}", fmt::join(names, ", "))));
    if (!layers_[id].shapes.empty()) lines.push_back(to_string(layers_[id].shapes.front()));

    std::string color(options_.times.empty() ? type_color(layer.type, layers_[id]) : "#eeeeee");
    if (const auto time = options_.times.find(valid_utf8(layer.name)); time != options_.times.end() && total_ms_ > 0) {
      has_time_ = true;
      lines.push_back(fmt::format("{:.3g} ms, {:.1f}%", time->second, 100 * time->second / total_ms_));
      color = fmt::format("0.04 {:.2f} 1", 0.04 + 0.66 * time->second / longest_ms_);  // From white to red.
    }
    text_ += fmt::format("  {} [label=\"{}\", fillcolor=\"{}\"];\n", box_of(id), fmt::join(lines, "\\n"), color);
  }

  void add_edge(const std::string& from, const std::string& to) {
    if (!from.empty() && from != to && edges_.emplace(from, to).second) text_ += fmt::format("  {} -> {};\n", from, to);
  }

  const Graph& graph_;
  std::span<const LayerCost> layers_;
  const DotOptions& options_;
  double total_ms_ = 0;
  double longest_ms_ = 0;
  bool has_time_ = false;
  std::set<std::pair<std::string, std::string>> edges_;
  std::string text_;
};

}  // namespace

std::string write_dot(const Graph& graph, std::span<const LayerCost> layers, const DotOptions& options) {
  return DotWriter(graph, layers, options).write();
}

}  // namespace netc
