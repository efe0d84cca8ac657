#include <algorithm>
#include <numeric>

#include "cpu/backend.h"
#include "data/npy.h"
#include "data/raw.h"
#include "formats/formats.h"
#include "passes/fuse.h"
#include "runtime/runner.h"
#include "support/catch.h"
#include "support/scratch_folder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

std::vector<float> read_digits(const Tensor& images) {
  Graph graph = import_model({project_file("models/digits.prototxt"), project_file("models/digits.caffemodel")}).graph;
  fuse(graph);
  Runner runner(std::move(graph), make_cpu_backend(2));
  std::vector<float> digits;
  for (auto rest = runner.run(std::vector{images})[0].values(); !rest.empty(); rest = rest.subspan(10)) {
    digits.push_back(static_cast<float>(std::ranges::max_element(rest.first(10)) - rest.begin()));
  }
  return digits;
}

TEST_CASE("the digit classifier gets as many held-out digits right as it did in training") {
  const std::vector<float> digits = read_digits(read_npy(project_file("models/held_out_images.npy")));
  const std::vector<float> labels = values_of(read_npy(project_file("models/held_out_labels.npy")));
  REQUIRE(digits.size() == labels.size());
  CHECK(std::inner_product(digits.begin(), digits.end(), labels.begin(), 0, std::plus<>(), std::equal_to<>()) == 345);
}

TEST_CASE("the sample digit is a 2 in both of its files") {
  CHECK(read_digits(read_npy(project_file("models/input.npy"))) == std::vector<float>{2});
  CHECK(read_digits(read_raw(project_file("models/input.bin"), {1, 1, 8, 8})) == std::vector<float>{2});
}

}  // namespace
}  // namespace netc::test
