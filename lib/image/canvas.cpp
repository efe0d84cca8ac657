#include "image/canvas.h"

#include <stb_easy_font.h>

#include <numbers>
#include <string>

namespace netc {
namespace {

constexpr Index kLeastSide = 256;
constexpr Index kPixelsPerPen = 400;
constexpr std::size_t kMostLetters = 60;
constexpr Index kMargin = 2;  // These two are in pens.
constexpr Index kLabelHeight = 12;

Index longer_side(const Picture& picture) { return std::max(picture.size.width, picture.size.height); }

Picture enlarged(Picture picture, Index zoom) {
  if (zoom == 1) return picture;
  Picture result({picture.size.width * zoom, picture.size.height * zoom}, 3);
  for (Index y = 0; y < result.size.height; ++y) {
    for (Index x = 0; x < result.size.width; ++x) std::copy_n(picture.at(x / zoom, y / zoom), 3, result.at(x, y));
  }
  return result;
}

std::string to_ascii(std::string_view text) {
  std::string ascii;
  for (const unsigned char byte : text) {
    const bool continues_letter = (byte & 0xC0) == 0x80;
    if (!continues_letter) ascii += byte >= ' ' && byte <= '~' ? static_cast<char>(byte) : '?';
  }
  return ascii.substr(0, kMostLetters);
}

// The font gives each stroke as four of these, clockwise from the top left.
struct Corner {
  float x, y, z;
  std::uint32_t color;
};

}  // namespace

Rgb class_color(Index index) {
  const double hue = static_cast<double>(index) * (std::numbers::phi - 1);  // The golden angle never repeats.
  const auto level = [&](double peak) {
    return to_byte(static_cast<float>(175 + 130 * std::cos(2 * std::numbers::pi * (hue - peak))));
  };
  return {level(2.0 / 3), level(0), level(1.0 / 3)};
}

Canvas::Canvas(Picture picture)
    : zoom_(ceil_div(kLeastSide, longer_side(picture))),
      picture_(enlarged(with_channels(std::move(picture), 3), zoom_)),
      pen_(std::max<Index>(2, ceil_div(longer_side(picture_), kPixelsPerPen))) {}

Index Canvas::label_height() const { return kLabelHeight * pen_; }

void Canvas::tint(Index x, Index y, Rgb color) {
  for (Index c = 0; c < 3; ++c) picture_.at(x, y)[c] = (picture_.at(x, y)[c] + color[c]) / 2;
}

void Canvas::outline(Rectangle box, Rgb color) {
  const Index width = pen_ + 1;
  fill({box.left, box.top, box.right, box.top + width}, color);
  fill({box.left, box.bottom - width, box.right, box.bottom}, color);
  fill({box.left, box.top, box.left + width, box.bottom}, color);
  fill({box.right - width, box.top, box.right, box.bottom}, color);
}

void Canvas::label(Index left, Index top, std::string_view text, Rgb color) {
  std::string ascii = to_ascii(text);
  const Index width = (stb_easy_font_width(ascii.data()) + 2 * kMargin) * pen_;
  left = std::max<Index>(0, std::min(left, picture_.size.width - width));
  top = std::max<Index>(0, std::min(top, picture_.size.height - label_height()));
  fill({left, top, left + width, top + label_height()}, color);

  constexpr std::size_t kMostStrokesOfALetter = 32;
  std::vector<std::array<Corner, 4>> strokes(kMostStrokesOfALetter * ascii.size());
  strokes.resize(stb_easy_font_print(kMargin, kMargin, ascii.data(), nullptr, strokes.data(),
                                     static_cast<int>(strokes.size() * sizeof(strokes[0]))));
  const auto pixels = [&](float pens) { return static_cast<Index>(pens) * pen_; };
  for (const auto& corners : strokes) {
    fill({left + pixels(corners[0].x), top + pixels(corners[0].y), left + pixels(corners[2].x),
          top + pixels(corners[2].y)},
         {0, 0, 0});
  }
}

void Canvas::fill(Rectangle area, Rgb color) {
  for (Index y = std::max<Index>(area.top, 0); y < std::min(area.bottom, picture_.size.height); ++y) {
    for (Index x = std::max<Index>(area.left, 0); x < std::min(area.right, picture_.size.width); ++x) {
      std::ranges::copy(color, picture_.at(x, y));
    }
  }
}

}  // namespace netc
