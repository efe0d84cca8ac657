#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "caffe/nets.h"

namespace netc::test {
namespace {

std::string section(std::string_view type, const Shape& sizes, std::string_view keys = {}) {
  return fmt::format("[{}]\nn={}\nc={}\nh={}\nw={}\n{}\n", type, sizes[0], sizes[1], sizes[2], sizes[3], keys);
}

NetFiles configuration(std::string_view mode, std::string_view sections) {
  return {fmt::format("[DNNMark]\nrun_mode={}\n{}", mode, sections)};
}

Tensor run_section(std::string_view type, std::string_view keys, const Tensor& x) {
  return configuration("standalone", section(type, x.shape(), keys)).run({x}).at(0);
}

void check_section(std::string_view type, std::string_view keys, const Tensor& x, const std::vector<float>& expected) {
  INFO(type << " " << keys);
  const Tensor y = run_section(type, keys, x);
  check_close(y, Tensor(y.shape(), expected));
}

TEST_CASE("DNNMark's sections have its defaults, and not Caffe's", "[dnnmark]") {
  const Tensor x = random_tensor({2, 3, 8, 6}, 1);
  CHECK(run_section("Convolution", "", x).shape() == Shape{2, 32, 8, 6});
  CHECK(run_section("Convolution", "kernel_size=3\nkernel_size_w=1\npad=0\nstride_h=2", x).shape() ==
        Shape{2, 32, 3, 6});
  CHECK(run_section("Convolution", "conv_mode=transpose\nstride=2", x).shape() == Shape{2, 32, 15, 11});
  CHECK(run_section("Pooling", "", x).shape() == Shape{2, 3, 4, 3});
  CHECK(run_section("FullyConnected", "", x).shape() == Shape{2, 4096});
  check_section("LRN", "", Tensor({1, 1, 1, 1}, {100}), {100 / std::pow(2 + 1e-4F / 5 * 1e4F, 0.75F)});
}

TEST_CASE("each mode of a DNNMark layer computes what its name says", "[dnnmark]") {
  const Tensor pair({1, 2, 1, 1}, {-1, 7});
  check_section("Bypass", "", pair, {-1, 7});
  check_section("Activation", "", pair, {0, 7});
  check_section("Activation", "activation_mode=clipped_relu", pair, {0, 6});
  check_section("Activation", "activation_mode=sigmoid", pair, {0.268941F, 0.999089F});
  check_section("Activation", "activation_mode=tanh", pair, {-0.761594F, 0.999998F});
  check_section("Activation", "activation_mode=soft_relu", pair, {0.313262F, 7.000911F});
  check_section("LRN", "lrn_mode=within_channel\nlocal_size=3\nalpha=9\nbeta=1", pair, {-1.0F / 3, 7.0F / 51});

  const Tensor square({1, 1, 2, 2}, {1, 2, 3, 6});
  const std::string window = "kernel_size=3\npad=1\nstride=1\npool_mode=";
  check_section("Pooling", window + "max", square, std::vector(4, 6.0F));
  check_section("Pooling", window + "avg_include_padding", square, std::vector(4, 12.0F / 9));
  check_section("Pooling", window + "avg_exclude_padding", square, std::vector(4, 3.0F));

  const Tensor items({2, 1, 1, 2}, {0, 6, 2, 8});
  check_section("BatchNorm", "epsilon=0", items, {-1, -1, 1, 1});
  check_section("BatchNorm", "batchnorm_mode=spatial\nepsilon=6", items, {-1, 0.5F, -0.5F, 1});

  const Tensor scores({1, 2, 1, 2}, {0, 0, 0, std::log(5.0F)});
  check_section("Softmax", "", scores, {0.5F, 1.0F / 6, 0.5F, 5.0F / 6});
  check_section("Softmax", "softmax_mode=instance", scores, {0.125F, 0.125F, 0.125F, 0.625F});
  check_section("Softmax", "softmax_algo=log", Tensor({1, 3, 1, 1}, {1, 201, 201}), {-200.6931F, -0.6931F, -0.6931F});
}

TEST_CASE("DNNMark's Dropout drops its share, by its seed", "[dnnmark]") {
  const Tensor ones = Tensor::filled({1, 1, 50, 80}, 1);
  const std::vector<float> kept = values_of(run_section("Dropout", "dropout_probability=0.75", ones));
  CHECK(std::abs(std::ranges::count(kept, 4.0F) - 1000) < 100);
  CHECK(std::ranges::count(kept, 4.0F) + std::ranges::count(kept, 0.0F) == 4000);
  CHECK(kept != values_of(run_section("Dropout", "dropout_probability=0.75\nrandom_seed=1", ones)));
}

TEST_CASE("composed DNNMark layers form a chain, and standalone ones each have an input", "[dnnmark]") {
  using Texts = std::vector<std::string>;
  const std::string first = section("Activation", {1, 2, 1, 1}, "name=a\nprevious_layer=null");
  const NetFiles chain = configuration("composed", first + "[Softmax]\nname=b\nprevious_layer=a\n");
  CHECK(names_of(chain.import().graph.outputs) == Texts{"b"});
  check_close(chain.run({Tensor({1, 2, 1, 1}, {-1, -2})}).at(0), Tensor::filled({1, 2, 1, 1}, 0.5F));

  const Graph apart = configuration("standalone", first + first + section("LRN", {3, 1, 1, 1})).import().graph;
  CHECK(names_of(apart.inputs) == Texts{"a.data", "a_2.data", "LRN.data"});
  CHECK(std::ranges::is_permutation(names_of(apart.outputs), Texts{"a", "a_2", "LRN"}));
}

TEST_CASE("a DNNMark file means the same however it was saved", "[dnnmark]") {
  const Tensor x = random_tensor({1, 2, 3, 3}, 2);
  const NetFiles saved{
      "\xEF\xBB\xBF# A title\r\n\r\n [DNNMark] \r\nrun_mode = standalone\r[Convolution]\r\n\tn=1\nc = 2\nh=3 # rows\n"
      "\nw=+3\nnum_output=4"};
  CHECK(values_of(saved.run({x}).at(0)) == values_of(run_section("Convolution", "num_output=4", x)));
}

TEST_CASE("a mistake in a DNNMark file gives its line, and what was probably meant", "[dnnmark]") {
  const auto error = [](std::string_view keys) {
    return configuration("composed", section("Pooling", {1, 1, 4, 4}, keys)).error();
  };
  CHECK_THAT(error("kernal_size=2"),
             mentions(":8: ") && mentions("'kernal_size' (the nearest known is 'kernel_size')"));
  CHECK_THAT(error("kernel_h=2"), mentions("the nearest known is 'kernel_size_h'"));
  CHECK_THAT(error("pool_mode=Max"), mentions(":8: ") && mentions("the nearest known is 'max'"));
  CHECK_THAT(error("stride=0"), mentions("a whole number from 1"));
  CHECK_THAT(error("stride 2"), mentions("no '='"));
  CHECK_THAT(error("[Activaton]"), mentions("the nearest known is [Activation]"));
  CHECK_THAT(error("name=pool\n[Bypass]\nprevious_layer=pol"), mentions(":9: ") && mentions("the nearest is 'pool'"));
  CHECK_THAT(error("[Bypass]\nn=1"), mentions("it lacks 3 of its input's sizes"));
  CHECK_THAT(configuration("composed", "").error(), mentions("no layers"));
  CHECK(configuration("none", section("LRN", {1, 1, 1, 1}, "alfa=1\nbeta=x")).check().errors.size() == 2);
}

}  // namespace
}  // namespace netc::test
