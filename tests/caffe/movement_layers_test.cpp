#include "nets.h"

namespace netc::test {
namespace {

TEST_CASE("Reshape copies a 0, infers a -1, and counts a negative axis from past the end") {
  const Tensor x = ramp({1, 6, 4, 5});
  check_layer("Reshape", "reshape_param { shape { dim: [0, 2, -1, 0] } }", {x}, {x.reshaped({1, 2, 12, 5})});
  check_layer("Reshape", "reshape_param { axis: -1 shape { dim: 1 } }", {x}, {x.reshaped({1, 6, 4, 5, 1})});
  check_layer("Flatten", "flatten_param { end_axis: -2 }", {x}, {x.reshaped({1, 24, 5})});
}

TEST_CASE("Slice and Concat take their axis from either field") {
  const std::vector<Tensor> parts = {Tensor({1, 1}, {0.0F}), Tensor({1, 4}, {1, 2, 3, 4}), Tensor({1, 2}, {5, 6}),
                                     Tensor({1, 1}, {7})};
  check_layer("Slice", "slice_param { slice_point: [1, 5, 7] }", {ramp({1, 8})}, parts);
  check_layer("Concat", "", parts, {ramp({1, 8})});
  check_layer("Slice", "slice_param { slice_dim: 0 }", {Tensor({2, 1}, {0.0F, 7})}, {parts[0], parts[3]});
  check_layer("Concat", "concat_param { concat_dim: 0 }", {parts[0], parts[3]}, {Tensor({2, 1}, {0.0F, 7})});
}

TEST_CASE("the layers that reorder values") {
  check_layer("Tile", "tile_param { tiles: 2 }", {ramp({2, 2})}, {Tensor({2, 4}, {0, 1, 0, 1, 2, 3, 2, 3})});
  check_layer("Permute", "permute_param { order: 2 }", {ramp({1, 2, 3})}, {Tensor({3, 1, 2}, {0, 3, 1, 4, 2, 5})});
  check_layer("ShuffleChannel", "shuffle_channel_param { group: 2 }", {ramp({1, 6, 1, 1})},
              {Tensor({1, 6, 1, 1}, {0, 3, 1, 4, 2, 5})});
  check_layer("BatchReindex", "", {ramp({2, 2}), Tensor({3}, {1, 1, 0})}, {Tensor({3, 2}, {2, 3, 2, 3, 0, 1})});
  check_layer("Filter", "", {ramp({3, 2}), Tensor({3, 1}, {1, 0, -2})}, {Tensor({2, 2}, {0, 1, 4, 5})});
}

TEST_CASE("Reorg is Darknet's, and in reverse depth-to-space") {
  check_layer("Reorg", "reorg_param { stride: 2 }", {ramp({1, 4, 2, 2})},
              {Tensor({1, 16, 1, 1}, {0, 2, 8, 10, 1, 3, 9, 11, 4, 6, 12, 14, 5, 7, 13, 15})});
  check_layer("Reorg", "reorg_param { stride: 2 reverse: true }", {ramp({1, 8, 1, 1})},
              {Tensor({1, 2, 2, 2}, {0, 2, 4, 6, 1, 3, 5, 7})});
}

TEST_CASE("Crop takes the corner unless it has offsets") {
  const std::vector<Tensor> x = {ramp({1, 2, 3, 3}), ramp({1, 1, 1, 2})};
  check_layer("Crop", "", x, {Tensor({1, 2, 1, 2}, {0, 1, 9, 10})});
  check_layer("Crop", "crop_param { offset: 1 }", x, {Tensor({1, 2, 1, 2}, {4, 5, 13, 14})});
  check_layer("Crop", "crop_param { axis: 1 offset: [1, 2, 0] }", x, {Tensor({1, 1, 1, 2}, {15, 16})});
  check_layer("CropCenter", "crop_center_param { crop_size: [0, 0, 1, 1] }", {x[0]}, {Tensor({1, 2, 1, 1}, {4, 13})});
}

// Pads the picture, halves it, doubles it again and crops it to its first size.
NetFiles padded_then_cropped(int pad) {
  const std::string copy = "num_output: 1 weight_filler { value: 1 } ";
  return {input("x", {1, 1, 2, 2}) +
          layer("padded", "Convolution", {"x"},
                fmt::format("convolution_param {{ {} kernel_size: 1 pad: {} }}", copy, pad)) +
          layer("half", "Pooling", {"padded"}, "pooling_param { kernel_size: 2 stride: 2 }") +
          layer("double", "Deconvolution", {"half"}, "convolution_param { " + copy + "kernel_size: 4 stride: 2 }") +
          layer("cut", "Crop", {"double", "x"})};
}

TEST_CASE("a Crop without parameters asks which rule to follow where they differ by more than two pixels") {
  NetFiles net = padded_then_cropped(4);
  CHECK_THAT(net.error(), mentions("layer 'cut'") && mentions("5 pixels") && mentions("--crop=aligned"));
  const Tensor x({1, 1, 2, 2}, {1, 2, 3, 4});
  net.options.crop = CropMode::kAligned;
  CHECK(std::get<op::Crop>(net.import().graph.nodes.back().op).before == Shape{5, 5});
  check_close(net.run({x})[0], Tensor::filled(x.shape(), 4));
  net.options.crop = CropMode::kCorner;
  check_close(net.run({x})[0], Tensor::filled(x.shape(), 0));

  net.options = {};
  net.weights = WeightsMode::kShapeOnly;
  CHECK(net.import().graph.outputs.size() == 1);
  CHECK(std::get<op::Crop>(padded_then_cropped(1).import().graph.nodes.back().op).before == Shape{0, 0});
}

TEST_CASE("Flip mirrors the width unless told otherwise, at any size") {
  const Shape shape = {2, 1, 2, 2};
  check_layer("Flip", "", {ramp(shape)}, {Tensor(shape, {1, 0, 3, 2, 5, 4, 7, 6})});
  check_layer("Flip", "flip_param { flip_height: true }", {ramp(shape)}, {Tensor(shape, {3, 2, 1, 0, 7, 6, 5, 4})});
  check_layer("Flip", "flip_param { flip_width: false flip_height: true }", {ramp(shape)},
              {Tensor(shape, {2, 3, 0, 1, 6, 7, 4, 5})});
  const NetFiles net{input("x", shape) + layer("y", "Flip", {"x"})};
  check_close(net.run({ramp({1, 1, 1, 5})})[0], Tensor({1, 1, 1, 5}, {4, 3, 2, 1, 0}));
}

}  // namespace
}  // namespace netc::test
