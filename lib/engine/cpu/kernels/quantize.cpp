#include "cpu/kernels/int16.h"

namespace netc::cpu {
namespace {

class Quantize : public Kernel {
 public:
  Quantize(WindowAxis y, WindowAxis x, const Convolution& reader, const Layout& input, const Machine& machine)
      : y_(y),
        x_(x),
        input_(input),
        output_(reader.input),
        groups_(reader.groups),
        segments_(reader.group_inputs()),
        corrects_(segments_.needs_corrections(reader.group_outputs(), machine)),
        rows_inside_(y.outputs_inside(0, output_.height, input.height)),
        columns_inside_(x.outputs_inside(0, output_.width, input.width)) {
    traits_ = {.name = "quantize int16",
               .cycles = static_cast<double>(output_.pixels() * groups_) * segments_.quantizing_cycles(reader.group_outputs(), machine),
               .rows = y};
  }

  Index prepare(Index /*images*/, Index rows) override {
    for (Index y = 0; y < rows; ++y) {
      for (Index x = columns_inside_.begin; x < columns_inside_.end; ++x) {
        from_.push_back(input_.offset(0, y * y_.stride, x_.first(x)));
        to_.push_back(output_.offset(0, y, x));
      }
    }
    add_backwards(from_);
    add_backwards(to_);
    return 0;
  }

  void run(std::span<const Image> inputs, const Image& output, const Tile& tile, Scratch /*scratch*/) const override {
    const Range rows{std::max(tile.rows.begin, rows_inside_.begin), std::min(tile.rows.end, rows_inside_.end)};
    clear_padding(output, tile, rows);
    if (rows.size() <= 0 || columns_inside_.size() <= 0) return;
    // All of a pixel's segments are made while its neighbours are still on their way into the cache.
    constexpr Index kPixelsAtOnce = 32;
    const Range all{0, rows.size() * columns_inside_.size()};
    const Index step = groups_ * segments_.count() == 1 ? all.end : kPixelsAtOnce;
    const std::span from = in_turn(from_, all, tile.backwards);
    const std::span to = in_turn(to_, all, tile.backwards);
    for (Index image = tile.images.begin; image < tile.images.end; ++image) {
      for (Index first = 0; first < all.end; first += step) {
        for (Index group = 0; group < groups_; ++group) {
          segments_.quantize({.input = inputs[0].at(image, y_.first(rows.begin)) + group * (input_.channels / groups_),
                              .from = from.subspan(first, std::min(step, all.end - first)),
                              .output = output.at(image, rows.begin) + group * segments_.all_words(),
                              .to = &to[first],
                              .corrects = corrects_});
        }
      }
    }
  }

 private:
  void clear_padding(const Image& output, const Tile& tile, Range rows) const {
    for_each_row(tile, [&](Index image, Index y) {
      const Range kept = y >= rows.begin && y < rows.end ? columns_inside_ : Range{};
      std::fill(output.at(image, y), output.at(image, y, kept.begin), 0.0F);
      std::fill(output.at(image, y, kept.end), output.at(image, y, output.width), 0.0F);
    });
  }

  WindowAxis y_;
  WindowAxis x_;
  Layout input_;
  Layout output_;
  Index groups_;
  Segments segments_;
  bool corrects_;
  Range rows_inside_;
  Range columns_inside_;
  std::vector<Index> from_;  // For each pixel of a tile that is no padding; then the same backwards.
  std::vector<Index> to_;
};

}  // namespace

KernelPtr make_quantize(WindowAxis y, WindowAxis x, const Convolution& reader, const Layout& input,
                        const Machine& machine) {
  return std::make_unique<Quantize>(y, x, reader, input, machine);
}

}  // namespace netc::cpu
