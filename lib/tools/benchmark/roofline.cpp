#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/printable.h"
#include "benchmark/benchmark.h"

namespace netc {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 870;
constexpr double kTop = 70;
constexpr double kBottom = 530;
constexpr std::string_view kMemoryColour = "#d55e00";
constexpr std::string_view kArithmeticColour = "#0072b2";

struct Mark {
  std::string name;
  bool is_backward = false;
  double ms = 0;
  RooflinePoint point;

  double intensity() const { return point.operations / point.bytes; }
  double gflops() const { return 1e-6 * point.operations / ms; }
  std::string_view colour() const { return point.is_bound_by_memory ? kMemoryColour : kArithmeticColour; }
};

// Logarithmic, over whole powers of ten.
struct Axis {
  Axis(double least, double most, double from_pixel, double to_pixel)
      : first(static_cast<int>(std::floor(std::log10(least / 1.1)))),
        last(static_cast<int>(std::ceil(std::log10(most * 1.3)))),
        from(from_pixel),
        to(to_pixel) {}

  double at(double value) const { return std::lerp(from, to, (std::log10(value) - first) / (last - first)); }

  int first;
  int last;
  double from;
  double to;
};

struct Box {
  double left;
  double top;
  double right;
  double bottom;

  bool meets(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

std::string as_xml(std::string_view name) {
  std::string text;
  for (const char letter : xml_safe(name)) {
    text += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  }
  return text;
}

// The slowest first. A pass that only moves values has no place on the axes.
std::vector<Mark> marks_of(const Benchmark& benchmark) {
  std::vector<Mark> marks;
  for (const LayerBenchmark& layer : benchmark.layers) {
    for (const bool is_backward : {false, true}) {
      const PassTime pass = is_backward ? layer.backward.value_or(PassTime{}) : layer.forward;
      if (!pass.point || pass.point->operations <= 0 || pass.point->bytes <= 0 || pass.time.ms <= 0) continue;
      marks.push_back({layer.name, is_backward, pass.time.ms, *pass.point});
    }
  }
  std::ranges::stable_sort(marks, std::greater<>(), &Mark::ms);
  return marks;
}

class Chart {
 public:
  Chart(const Axis& across, const Axis& up) : across_(across), up_(up) {}

  const std::string& elements() const { return elements_; }

  void text(double x, double y, std::string_view words, std::string_view attributes = "") {
    elements_ += fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, as_xml(words));
  }

  void grid() {
    for (int power = across_.first; power <= across_.last; ++power) {
      const double x = across_.at(std::pow(10, power));
      elements_ += fmt::format("<path d='M{:.1f} {}V{}' stroke='#ddd'/>\n", x, kTop, kBottom);
      text(x, kBottom + 18, fmt::format("{:g}", std::pow(10, power)), "text-anchor='middle'");
    }
    for (int power = up_.first; power <= up_.last; ++power) {
      const double y = up_.at(std::pow(10, power));
      elements_ += fmt::format("<path d='M{} {:.1f}H{}' stroke='#ddd'/>\n", kLeft, y, kRight);
      text(kLeft - 8, y + 4, fmt::format("{:g}", std::pow(10, power)), "text-anchor='end'");
    }
    text((kLeft + kRight) / 2, kBottom + 40, "operations for each byte", "text-anchor='middle'");
    text(-(kTop + kBottom) / 2, 20, "GFLOP/s done", "text-anchor='middle' transform='rotate(-90)'");
  }

  // Rises with the bandwidth, as far as the arithmetic allows.
  void roof(double gbps, double gflops, std::string_view dashes) {
    const double start = std::max(std::pow(10, across_.first), std::pow(10, up_.first) / gbps);
    elements_ +=
        fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}H{}' fill='none' stroke='#222' stroke-dasharray='{}'/>\n",
                    across_.at(start), up_.at(start * gbps), across_.at(gflops / gbps), up_.at(gflops), kRight, dashes);
  }

  // Its area tells its time.
  void mark(const Mark& mark, double longest_ms) {
    const double radius = 2.5 + 6.5 * std::sqrt(mark.ms / longest_ms);
    const auto [x, y] = place(mark);
    elements_ += fmt::format(
        "<circle cx='{0:.1f}' cy='{1:.1f}' r='{2:.1f}' stroke='{3}' fill='{3}' fill-opacity='{4}'>"
        "<title>{5} {6}: {7:.4f} ms, {8:.0f}% of peak</title></circle>\n",
        x, y, radius, mark.colour(), mark.is_backward ? 0 : 0.6, as_xml(mark.name),
        mark.is_backward ? "backward" : "forward", mark.ms, 100 * mark.point.peak_share);
    taken_.push_back({x - radius, y - radius, x + radius, y + radius});
  }

  // Beside the mark, if there is room that no other mark or name has.
  void name(const Mark& mark) {
    constexpr std::size_t kLongest = 24;
    constexpr double kGap = 10;
    const std::string words = mark.name.size() > kLongest ? mark.name.substr(0, kLongest) + "..." : mark.name;
    const double width = 6.3 * static_cast<double>(printable(words).size());
    const auto [x, y] = place(mark);
    const auto corners = {std::pair{x + kGap, y - 6}, std::pair{x - kGap - width, y - 6},
                          std::pair{x - width / 2, y + kGap}, std::pair{x - width / 2, y - kGap - 12}};
    for (const auto& [left, top] : corners) {
      const Box box{left, top, left + width, top + 12};
      if (left < kLeft || box.right > kRight ||
          std::ranges::any_of(taken_, [&](const Box& other) { return box.meets(other); }))
        continue;
      taken_.push_back(box);
      return text(left + width / 2, top + 10, words,
                  fmt::format("font-size='11' text-anchor='middle' fill='{}'", mark.colour()));
    }
  }

 private:
  std::pair<double, double> place(const Mark& mark) const {
    return {across_.at(mark.intensity()), up_.at(mark.gflops())};
  }

  Axis across_;
  Axis up_;
  std::vector<Box> taken_;
  std::string elements_;
};

}  // namespace

std::string roofline_svg(const Benchmark& benchmark) {
  constexpr std::size_t kMostNames = 40;
  if (!benchmark.peaks) fail(ErrorKind::kUsage, "a roofline chart needs layers that ran alone");
  const Peaks& peaks = *benchmark.peaks;
  const double cache_gbps = peaks.bandwidths.front().gbps;
  const double memory_gbps = peaks.bandwidths.back().gbps;
  const std::vector<Mark> marks = marks_of(benchmark);
  std::vector<double> roofs{peaks.gflops};
  if (peaks.int16_gflops) roofs.push_back(*peaks.int16_gflops);
  const auto [lowest, highest] = std::ranges::minmax(roofs);
  std::vector<double> intensities{lowest / cache_gbps / 2, highest / memory_gbps};
  std::vector<double> speeds{lowest / 2, highest};
  for (const Mark& mark : marks) {
    intensities.push_back(mark.intensity());
    speeds.push_back(mark.gflops());
  }
  Chart chart({std::ranges::min(intensities), std::ranges::max(intensities), kLeft, kRight},
              {std::ranges::min(speeds), std::ranges::max(speeds), kBottom, kTop});
  chart.text(kLeft, 28, "Each layer alone on " + benchmark.device, "font-size='16'");
  chart.text(
      kLeft, 50,
      fmt::format(
          "The roof is {:.3g} GFLOP/s{}, with {:.3g} GB/s from memory (solid) and {:.3g} GB/s from cache (dashed).",
          peaks.gflops, peaks.int16_gflops ? fmt::format(" ({:.3g} in int16)", *peaks.int16_gflops) : "", memory_gbps,
          cache_gbps));
  chart.grid();
  for (const double gflops : roofs) {
    chart.roof(memory_gbps, gflops, "none");
    chart.roof(cache_gbps, gflops, "5 4");
  }
  chart.text(kRight - 10, kBottom - 48, "● bound by memory", fmt::format("text-anchor='end' fill='{}'", kMemoryColour));
  chart.text(kRight - 10, kBottom - 30, "● bound by arithmetic",
             fmt::format("text-anchor='end' fill='{}'", kArithmeticColour));
  chart.text(kRight - 10, kBottom - 12,
             benchmark.backward_ms ? "● forward, ○ backward; larger takes longer" : "larger takes longer",
             "text-anchor='end'");
  for (const Mark& mark : marks) chart.mark(mark, marks.front().ms);
  for (const Mark& mark : std::span(marks).first(std::min(marks.size(), kMostNames))) chart.name(mark);
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='900' height='590' viewBox='0 0 900 590' font-family='sans-serif' "
      "font-size='13' fill='#222'>\n<rect width='900' height='590' fill='#fff'/>\n{}</svg>\n",
      chart.elements());
}

}  // namespace netc
