#pragma once

#include <vector>

#include "cpu/kernels/kernel.h"
#include "cpu/simd/window.h"

namespace netc::cpu {

// Cuts the rows of a sliding window's output into runs of pixels whose windows are clipped alike.
class WindowRuns {
 public:
  WindowRuns(WindowAxis y, WindowAxis x, Index input_width, Index output_width) : y_(y), x_(x) {
    for (Index column = 0; column < output_width; ++column) {
      const Range taps = x.taps_inside(column, input_width);
      const bool whole = taps.size() == x.taps;
      if (whole && !runs_.empty() && runs_.back().taps == taps) {
        ++runs_.back().pixels.end;
      } else {
        runs_.push_back({{column, column + 1}, taps});
      }
    }
  }

  // For each run of an output row, places `run` and calls body(first output column, tap rows, tap columns).
  template <class Body>
  void for_each(const Image& input, const Image& output, Index image, Index y, simd::WindowRun& run,
                const Body& body) const {
    const Range rows = y_.taps_inside(y, input.height);
    run.channels = output.channels;
    run.input_step = x_.stride * input.pixel_stride;
    run.tap_row_stride = y_.dilation * input.row_stride;
    run.tap_column_stride = x_.dilation * input.pixel_stride;
    run.output_step = output.pixel_stride;
    run.tap_rows = rows.size();
    for (const auto& [pixels, columns] : runs_) {
      run.pixels = pixels.size();
      run.tap_columns = columns.size();
      run.input = rows.size() == 0 || columns.size() == 0
                      ? input.data
                      : input.at(image, y_.first(y) + rows.begin * y_.dilation,
                                 x_.first(pixels.begin) + columns.begin * x_.dilation);
      run.output = output.at(image, y, pixels.begin);
      body(pixels.begin, rows, columns);
    }
  }

  // The same for a whole row, whose windows it leaves unclipped across. Returns its tap rows.
  Range place_row(const Image& input, const Image& output, Index image, Index y, simd::WindowRun& run) const {
    const Range rows = y_.taps_inside(y, input.height);
    run.pixels = output.width;
    run.channels = output.channels;
    run.input = rows.size() == 0 ? input.data : input.at(image, y_.first(y) + rows.begin * y_.dilation);
    run.input_step = input.pixel_stride;
    run.tap_rows = rows.size();
    run.tap_columns = x_.taps;
    run.tap_row_stride = y_.dilation * input.row_stride;
    run.output = output.at(image, y);
    run.output_step = output.pixel_stride;
    return rows;
  }

 private:
  struct Run {
    Range pixels;
    Range taps;
  };

  WindowAxis y_;
  WindowAxis x_;
  std::vector<Run> runs_;
};

}  // namespace netc::cpu
