#include <cmath>
#include <map>

#include "darknet/darknet.h"
#include "darknet/darknet_files.h"

namespace netc::test {
namespace {

void check_sections(const std::string& sections, const Tensor& input, const Tensor& expected,
                    const std::vector<float>& weights = {}, const std::vector<std::string>& outputs = {}) {
  INFO(sections);
  const DarknetFiles net{cfg_text(input.shape(), sections), weights_bytes(weights), {.outputs = outputs}};
  check_close(net.run(input), expected, 1e-5F);
}

TEST_CASE("each of Darknet's activations follows its formula") {
  const std::map<std::string_view, std::vector<float>> expected{
      {"elu", {-0.993262F, -0.632121F, 0.5F, 7}},
      {"gelu", {0, -0.158808F, 0.345714F, 7}},
      {"hard_mish", {0, -0.5F, 0.5F, 7}},
      {"hardtan", {-1, -1, 0.5F, 1}},
      {"leaky", {-0.5F, -0.1F, 0.5F, 7}},
      {"lhtan", {-0.005F, -0.001F, 0.5F, 1.006F}},
      {"linear", {-5, -1, 0.5F, 7}},
      {"loggy", {-0.986614F, -0.462117F, 0.244919F, 0.998178F}},
      {"logistic", {0.006693F, 0.268941F, 0.622459F, 0.999089F}},
      {"mish", {-0.033576F, -0.303401F, 0.375245F, 6.999988F}},
      {"normalize_channels", {0, 0, 0.5F / 7.5001F, 7 / 7.5001F}},
      {"plse", {-0.01F, 0.375F, 0.5625F, 1.03F}},
      {"ramp", {-0.5F, -0.1F, 0.55F, 7.7F}},
      {"relie", {-0.05F, -0.01F, 0.5F, 7}},
      {"relu", {0, 0, 0.5F, 7}},
      {"relu6", {0, 0, 0.5F, 6}},
      {"revleaky", {-0.5F, -0.1F, 0.5F, 7}},
      {"selu", {-1.746186F, -1.111288F, 0.52535F, 7.3549F}},
      {"swish", {-0.033464F, -0.268941F, 0.311230F, 6.993623F}},
      {"tanh", {-0.999909F, -0.761594F, 0.462117F, 0.999998F}}};
  for (const std::string_view name : darknet::activation_names()) {
    check_sections(fmt::format("[activation] activation={}", name), Tensor({1, 4, 1, 1}, {-5, -1, 0.5F, 7}),
                   Tensor({1, 4, 1, 1}, expected.at(name)));
  }
}

TEST_CASE("a convolutional section reads its bias, scale, mean, variance and matrix in that order") {
  const Tensor x({1, 2, 1, 1}, {1, 10});
  check_sections("[conv] filters=2 activation=linear", x, Tensor({1, 2, 1, 1}, {121, 243}), {100, 200, 1, 2, 3, 4});
  check_sections("[conv] filters=2 flipped=1 activation=linear", x, Tensor({1, 2, 1, 1}, {31, 42}), {0, 0, 1, 2, 3, 4});
  check_sections("[conv] filters=2 groups=2 activation=linear", x, Tensor({1, 2, 1, 1}, {3, 40}), {0, 0, 3, 4});
  check_sections("[convolutional]", x, Tensor({1, 1, 1, 1}, {0.5F}), {-21, 1, 2});  // Logistic by default.
  // The epsilon, 1e-5, is under the root: 0.02 * (21 - 1) / sqrt(9e-5 + 1e-5) + 7.
  check_sections("[conv] batch_normalize=1 activation=linear", x, Tensor({1, 1, 1, 1}, {47}),
                 {7, 0.02F, 1, 9e-5F, 1, 2});
  check_sections("[conv] filters=2 activation=linear [conv] filters=2 share_index=-1 activation=linear", x,
                 Tensor({1, 2, 1, 1}, {3, 12}), {1, 1, 1, 0, 0, 1});
}

TEST_CASE("a convolution's pad is a flag, and dilation multiplies it") {
  const std::vector<float> corners{0, 1, 0, 0, 0, 0, 0, 0, 0, 10};
  const Tensor x = ramp({1, 1, 3, 3});
  check_sections("[conv] size=3 pad=5 stride=2 activation=linear", x, Tensor({1, 1, 2, 2}, {40, 0, 0, 4}), corners);
  check_sections("[conv] size=3 padding=1 stride_x=2 stride_y=3 activation=linear", x, Tensor({1, 1, 1, 2}, {40, 0}),
                 corners);
  check_sections("[conv] size=3 pad=1 dilation=2 activation=linear", x,
                 Tensor({1, 1, 3, 3}, {80, 0, 0, 0, 0, 0, 0, 0, 0}), corners);
  // It runs at a stride of 1, and the blur takes the stride.
  check_sections("[conv] stride=2 antialiasing=1 activation=linear", x, Tensor({1, 1, 2, 2}, {0.75F, 1.5F, 3, 3.75F}),
                 {0, 1});
  check_sections("[maxpool] size=1 stride=2 antialiasing=2", x, Tensor({1, 1, 1, 1}, {2}));
}

TEST_CASE("a connected section has its statistics after its matrix, which the oldest files transpose") {
  const Tensor x({1, 1, 1, 2}, {1, 10});
  check_sections("[connected] batch_normalize=1 activation=linear", x, Tensor({1, 1}, {47}),
                 {7, 1, 2, 0.02F, 1, 9e-5F});
  check_sections("[batchnorm]", x, Tensor({1, 1, 1, 2}, {7, 25}), {7, 0.02F, 1, 9e-5F});
  DarknetFiles old{cfg_text(x.shape(), "[connected] output=2 activation=linear"), weights_bytes({0, 0, 1, 2, 3, 4})};
  check_close(old.run(x), Tensor({1, 2}, {21, 43}));
  old.weights.erase(16, 4)[4] = 1;  // Version 0.1 counts its images in 32 bits.
  check_close(old.run(x), Tensor({1, 2}, {21, 43}));
  old.weights[5] = 9;
  check_close(old.run(x), Tensor({1, 2}, {31, 42}));
}

TEST_CASE("Darknet's pools pad the far end first, and ignore the padding") {
  const Tensor x({1, 1, 3, 3}, {-1, -2, -3, -4, -5, -6, -7, -8, -9});
  check_sections("[maxpool] stride=2", x, Tensor({1, 1, 2, 2}, {-1, -3, -7, -9}));
  check_sections("[maxpool] size=2 stride=1", x, x);
  check_sections("[maxpool] size=3 stride=1", x, Tensor({1, 1, 3, 3}, {-1, -1, -2, -1, -1, -2, -4, -4, -5}));
  check_sections("[maxpool] size=3 stride=2", x, Tensor({1, 1, 2, 2}, {-1, -2, -4, -5}));
  check_sections("[maxpool] size=2 stride=2 padding=0", x, Tensor({1, 1, 1, 1}, {-1}));
  check_sections("[local_avgpool] stride=2", x, Tensor({1, 1, 2, 2}, {-3, -4.5F, -7.5F, -9}));
  check_sections("[avgpool]", x, Tensor({1, 1, 1, 1}, {-5}));
  check_sections("[maxpool] maxpool_depth=1 out_channels=2", Tensor({1, 4, 1, 1}, {5, 1, 2, 3}),
                 Tensor({1, 2, 1, 1}, {5, 3}));
}

TEST_CASE("routes, upsampling and crops move values as in Darknet") {
  const Tensor x({1, 2, 1, 1}, {1, 2});
  const std::string two = "[dropout] [upsample] stride=1 scale=10 ";
  check_sections(two + "[route] layers=-1,0", x, Tensor({1, 4, 1, 1}, {10, 20, 1, 2}));
  check_sections(two + "[route] layers=0,1 groups=2 group_id=1", x, Tensor({1, 2, 1, 1}, {2, 20}));
  check_sections("[upsample]", Tensor({1, 1, 1, 2}, {1, 2}), Tensor({1, 1, 2, 4}, {1, 1, 2, 2, 1, 1, 2, 2}));
  check_sections("[crop] crop_height=1 crop_width=2", ramp({1, 1, 3, 3}), Tensor({1, 1, 1, 2}, {5, 7}));
}

TEST_CASE("reorg takes its input's memory for another shape, and reorg3d does not") {
  check_sections("[reorg3d] stride=2", ramp({1, 2, 2, 2}), Tensor({1, 8, 1, 1}, {0, 4, 1, 5, 2, 6, 3, 7}));
  // As one channel of 4 x 8, whose even rows and columns come first.
  const std::vector<float> moved{0, 2,  4,  6,  16, 18, 20, 22, 1, 3,  5,  7,  17, 19, 21, 23,
                                 8, 10, 12, 14, 24, 26, 28, 30, 9, 11, 13, 15, 25, 27, 29, 31};
  const DarknetFiles net{cfg_text({1, 4, 6, 6}, "[reorg] stride=2")};
  check_close(net.run(ramp({1, 4, 2, 4})), Tensor({1, 16, 1, 2}, moved));
}

TEST_CASE("a shortcut adds the channels that both have, samples a larger map, and may weigh its terms") {
  const Tensor x({1, 2, 1, 1}, {1, 2});
  const std::string fewer = "[dropout] [route] layers=0 groups=2 group_id=1 ";
  check_sections(fewer + "[shortcut] from=0", x, Tensor({1, 1, 1, 1}, {3}));
  check_sections(fewer + "[route] layers=0 [shortcut] from=1,0", x, Tensor({1, 2, 1, 1}, {4, 4}));
  check_sections("[dropout] [maxpool] stride=2 [shortcut] from=-2", ramp({1, 1, 2, 4}), Tensor({1, 1, 1, 2}, {5, 9}));
  const std::string two = "[dropout] [upsample] stride=1 scale=10 [shortcut] from=0 weights_type=";
  check_sections(two + "per_channel", x, Tensor({1, 2, 1, 1}, {13, 48}), {1, 2, 3, 4});
  check_sections(two + "per_feature weights_normalization=relu", x, Tensor({1, 2, 1, 1}, {9.990011F, 19.980022F}),
                 {1, -1});
  check_sections(two + "per_feature weights_normalization=softmax", x, Tensor({1, 2, 1, 1}, {5.499725F, 10.99945F}),
                 {9, 9});
}

TEST_CASE("scale_channels, sam and softmax follow Darknet") {
  const Tensor x({1, 2, 1, 2}, {1, 3, 2, 6});
  check_sections("[dropout] [avgpool] [scale_channels] from=0", x, Tensor(x.shape(), {2, 6, 8, 24}));
  check_sections("[dropout] [route] layers=0 groups=2 [scale_channels] from=0 scale_wh=1", x,
                 Tensor(x.shape(), {1, 9, 2, 18}));
  check_sections("[dropout] [sam] from=-1", x, Tensor(x.shape(), {1, 9, 4, 36}));
  const float third = std::log(3.0F);
  const Tensor logits({1, 2, 1, 2}, {0, third, third, 0});
  check_sections("[softmax]", logits, Tensor({1, 4}, {0.125F, 0.375F, 0.375F, 0.125F}));
  check_sections("[softmax] groups=2 temperature=0.5", logits, Tensor({1, 4}, {0.1F, 0.9F, 0.9F, 0.1F}));
  check_sections("[avgpool] [softmax] [cost]", logits, Tensor({1, 2, 1, 1}, {0.5F, 0.5F}));
}

TEST_CASE("each kind of head decodes its boxes as in Darknet") {
  const float odds = std::log(3.0F);  // Its logistic is 0.75.
  const Tensor x({1, 7, 1, 2}, {0, odds, 0, 0, 0, odds, 0, 0, 0, odds, odds, 0, 0, 0});
  check_sections(
      "[yolo] classes=2 num=2 mask=1 anchors=9,9,0.5,0.25 scale_x_y=2", x,
      Tensor({1, 2, 7}, {0.25F, 0.5F, 0.25F, 0.25F, 0.5F, 0.375F, 0.25F, 1, 0.5F, 0.75F, 0.25F, 0.75F, 0.375F, 0.375F}),
      {}, {"yolo_0"});
  // Anchors are in the input's pixels for yolo, and in cells for region.
  const Tensor wide({1, 7, 1, 2}, {0.5F, 0, 0.5F, 0, 0.5F, 0, 1, 0, 0.5F, 0, 0.2F, 0, 0.4F, 0});
  check_sections("[maxpool] stride=2 [yolo] classes=2 anchors=1,0.125 new_coords=1", wide,
                 Tensor({1, 1, 7}, {0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.1F, 0.2F}), {}, {"yolo_1"});
  check_sections("[upsample] stride=1 [region] classes=2 anchors=0.5,0.25 softmax=1", x,
                 Tensor({1, 2, 7}, {0.25F, 0.5F, 0.25F, 0.25F, 0.5F, 0.375F, 0.125F, 0.875F, 0.5F, 0.75F, 0.25F, 0.75F,
                                    0.375F, 0.375F}),
                 {}, {"detection_out"});
}

TEST_CASE("a Darknet detector keeps each box's best class, and suppresses within classes") {
  // Four anchors on one cell: the second overlaps the first by 0.5, the third is of another class, the last is faint.
  const Tensor x({1, 28, 1, 1}, {0.5F, 0.5F, 0.5F, 0.5F, 1,    0.9F, 0.8F, 0.5F, 0.5F, 0.5F, 0.5F, 1,      0.7F, 0.6F,
                                 0.5F, 0.5F, 0.5F, 0.5F, 0.5F, 0.2F, 1,    0.5F, 0.5F, 0.5F, 0.5F, 0.004F, 1,    1});
  DarknetFiles net{cfg_text(x.shape(), "[yolo] classes=2 num=4 anchors=1,1,1,0.5,1,1,0.1,0.1 new_coords=1")};
  check_close(net.run(x), Tensor({1, 1, 2, 7}, {0, 0, 0.9F, 0, 0, 1, 1, 0, 1, 0.5F, 0, 0, 1, 1}));
  net.options.overlap = 0.5F;
  check_close(net.run(x),
              Tensor({1, 1, 3, 7}, {0, 0, 0.9F, 0, 0, 1, 1, 0, 0, 0.7F, 0, 0.25F, 1, 0.75F, 0, 1, 0.5F, 0, 0, 1, 1}));
}

}  // namespace
}  // namespace netc::test
