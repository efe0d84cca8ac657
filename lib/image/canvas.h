#pragma once

#include <array>
#include <string_view>

#include "image/picture.h"

namespace netc {

using Rgb = std::array<std::uint8_t, 3>;

// Bright enough for black text, and far from those of the neighbouring classes.
Rgb class_color(Index index);

// The right and bottom edges lie outside it.
struct Rectangle {
  Index left = 0;
  Index top = 0;
  Index right = 0;
  Index bottom = 0;
};

// A colour picture to draw on, with lines and letters that suit its size. What falls outside it is left out.
class Canvas {
 public:
  // A picture that is too small for a word is enlarged by a whole factor, which is zoom().
  explicit Canvas(Picture picture);

  Index zoom() const { return zoom_; }
  Index label_height() const;
  const Picture& picture() const { return picture_; }

  // Mixes the colour into one pixel, half and half.
  void tint(Index x, Index y, Rgb color);
  void outline(Rectangle box, Rgb color);
  // Black text on the colour, moved as far as it takes to stay inside. A letter outside ASCII becomes '?'.
  void label(Index left, Index top, std::string_view text, Rgb color);

 private:
  void fill(Rectangle area, Rgb color);

  Index zoom_;
  Picture picture_;
  Index pen_;  // The width of a letter's strokes.
};

}  // namespace netc
