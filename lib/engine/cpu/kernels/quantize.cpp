#include "cpu/kernels/int16.h"

namespace netc::cpu {
namespace {

void clear_padding(const Image& output, const Tile& tile, Range rows, Range columns) {
  for_each_row(tile, [&](Index image, Index y) {
    const Range kept = y >= rows.begin && y < rows.end ? columns : Range{};
    std::fill(output.at(image, y), output.at(image, y, kept.begin), 0.0F);
    std::fill(output.at(image, y, kept.end), output.at(image, y, output.width), 0.0F);
  });
}

}  // namespace

KernelPtr make_quantize(WindowAxis y, WindowAxis x, const Convolution& reader, const Layout& input,
                        const Machine& machine) {
  const Layout& output = reader.input;
  const Index groups = reader.groups;
  const Segments segments(reader.group_inputs());
  const bool corrects = segments.needs_corrections(reader.group_outputs(), machine);
  const Range inside = y.outputs_inside(0, output.height, input.height);
  const Range columns = x.outputs_inside(0, output.width, input.width);
  const Index step = x.stride * input.pixel_stride;
  const bool rows_adjoin = columns.size() == output.width && y.stride * input.row_stride == output.width * step;
  const Traits traits{.name = "quantize int16",
                      .cycles = static_cast<double>(output.pixels() * groups) *
                                segments.quantizing_cycles(reader.group_outputs(), machine),
                      .rows = y};
  return kernel_of(traits, [=](std::span<const Image> inputs, const Image& to, const Tile& tile, float*) {
    const Range rows{std::max(tile.rows.begin, inside.begin), std::min(tile.rows.end, inside.end)};
    clear_padding(to, tile, rows, columns);
    if (rows.size() <= 0 || columns.size() <= 0) return;
    const Index pixels = (rows_adjoin ? rows.size() : 1) * columns.size();
    const Index direction = tile.backwards ? -1 : 1;
    const Index column = columns.begin + tile.in_turn(0, pixels);
    for_each_row({tile.images, {rows.begin, rows_adjoin ? rows.begin + 1 : rows.end}}, [&](Index image, Index row) {
      for (Index group = 0; group < groups; ++group) {
        segments.quantize(
            {.rows = pixels,
             .input = inputs[0].at(image, y.first(row), x.first(column)) + group * (input.channels / groups),
             .input_stride = direction * step,
             .output = to.at(image, row, column) + group * segments.all_words(),
             .output_stride = direction * to.pixel_stride,
             .corrects = corrects});
      }
    });
  });
}

}  // namespace netc::cpu
