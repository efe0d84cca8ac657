#include "report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/console.h"

namespace netc::app {
namespace {

// The line that closes a list which was cut short.
std::string more(Index total, std::size_t shown, std::string_view noun) {
  const Index rest = total - static_cast<Index>(shown);
  return rest > 0 ? fmt::format("  and {}\n", count_of(rest, fmt::format("more {}", noun))) : "";
}

std::string no_detections(const Summary& summary) {
  if (!summary.best_dropped) return "no detections";
  return fmt::format("no detections; the best scores {:.4f}, which is below --threshold", *summary.best_dropped);
}

std::string detections_text(const Summary& summary, bool of_image) {
  const std::vector<Detection>& detections = summary.detections;
  if (detections.empty()) return fmt::format("  {}\n", no_detections(summary));
  if (of_image) {
    std::vector<TableRow> rows{{"", "label", "score", "left", "top", "right", "bottom"}};
    for (const Detection& found : detections) {
      rows.push_back({"", name_or_number(found.name, found.label), fmt::format("{:.4f}", found.score)});
      for (const float edge : found.box) rows.back().push_back(fmt::format("{:.0f}", edge));
    }
    return format_table(rows, "<<>>>>>");
  }
  const auto shown = std::span(detections).first(std::min<std::size_t>(detections.size(), 5));
  std::string text;
  for (const Detection& found : shown) {
    text += fmt::format("  image {}  label {}  score {:.4f}  box {:.4f}\n", found.image,
                        printable(name_or_number(found.name, found.label)), found.score, fmt::join(found.box, " "));
  }
  return text + more(std::ssize(detections), shown.size(), "detection");
}

std::string classes_line(const std::vector<ClassScore>& classes) {
  std::vector<std::string> parts;
  parts.reserve(classes.size());
  for (const ClassScore& entry : classes) {
    parts.push_back(fmt::format("{} ({:.4g})", name_or_number(entry.name, entry.index), entry.score));
  }
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

std::string classes_table(const std::vector<ClassScore>& classes) {
  std::vector<TableRow> rows{{"", "score", "class", classes.front().name.empty() ? "" : "label"}};
  for (const ClassScore& entry : classes) {
    rows.push_back({"", fmt::format("{:.4f}", entry.score), std::to_string(entry.index), entry.name});
  }
  return format_table(rows, "<>><");
}

std::string top_text(const Summary& summary) {
  std::string text;
  for (std::size_t item = 0; item < summary.top.size(); ++item) {
    text += fmt::format("  {}{}: {}\n", summary.shape[0] > 1 ? fmt::format("item {}, ", item) : "",
                        summary.classifies ? "top classes" : "largest at", classes_line(summary.top[item]));
  }
  return summary.top.empty() ? "" : text + more(summary.shape[0], summary.top.size(), "item");
}

std::string values_text(const Summary& summary, bool of_image) {
  const Index count = element_count(summary.shape);
  if (count == 0) return "  no values\n";
  const bool all_shown = count == std::ssize(summary.first_values);
  std::string text = fmt::format("  values: {:.5g}{}\n", fmt::join(summary.first_values, " "), all_shown ? "" : " ...");
  if (all_shown) return of_image ? text + top_text(summary) : text;
  if (summary.not_finite < count) {
    text += fmt::format("  min {:.5g}, mean {:.5g}, max {:.5g}\n", summary.min, summary.mean, summary.max);
  }
  return text + top_text(summary);
}

std::string brief(const Summary& summary) {
  if (summary.classifies) return classes_line(summary.top.front());
  if (summary.kind != OutputKind::kDetections) {
    constexpr std::size_t kShown = 8;
    const std::span values(summary.first_values);
    return fmt::format("{:.5g}{}", fmt::join(values.first(std::min(values.size(), kShown)), " "),
                       values.size() > kShown ? " ..." : "");
  }
  std::vector<std::string> parts;
  parts.reserve(summary.detections.size());
  for (const Detection& found : summary.detections) {
    parts.push_back(fmt::format("{} ({:.4g}) at {:.0f}", name_or_number(found.name, found.label), found.score,
                                fmt::join(found.box, " ")));
  }
  return parts.empty() ? "no detections" : printable(fmt::format("{}", fmt::join(parts, ", ")));
}

}  // namespace

std::string summary_text(const Summary& summary, bool of_image) {
  const std::string warning =
      summary.not_finite > 0 ? fmt::format("  {} NaN or infinite\n", count_of(summary.not_finite, "value")) : "";
  if (summary.kind == OutputKind::kDetections) return detections_text(summary, of_image) + warning;
  if (!summary.classifies) return values_text(summary, of_image) + warning;
  const std::vector<ClassScore>& first = summary.top.front();
  return summary.shape[0] == 1 && (of_image || !first.front().name.empty()) ? classes_table(first) : top_text(summary);
}

std::string result_text(const InferenceResult& result) {
  std::string text = bold(result.frame ? fmt::format("frame {}", *result.frame) : printable(result.file)) + ":";
  if (!result.error.empty()) return fmt::format("{} error: {}\n", text, printable(result.error));
  for (const Summary& summary : result.outputs) {
    if (result.outputs.size() > 1) text += fmt::format("  [{}]", printable(summary.name));
    text += " " + brief(summary);
  }
  return text + '\n';
}

}  // namespace netc::app
