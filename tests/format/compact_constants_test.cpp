#include <cstring>

#include "base/compact_values.h"
#include "format/envelope.h"
#include "format/netc_file.h"
#include "support/catch.h"
#include "support/matrices.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

// Every seventh value is a whole number, which a half holds exactly. Each row has two segments.
Tensor patterned_matrix() {
  Tensor matrix = Tensor::filled({2, 260}, 0);
  for (Index i = 0; i < matrix.size(); i += 7) matrix.writable()[i] = static_cast<float>(i - 100);
  return matrix;
}

TEST_CASE("only a file with halves or a sparse matrix has version 3", "[optimize]") {
  const Tensor matrix = patterned_matrix();
  CHECK(netc_bytes({matrix_net(matrix)})[16] == 1);
  for (const Tensor& compact : {as_halves(matrix), as_sparse(matrix, false), as_sparse(matrix, true)}) {
    const std::string file = netc_bytes({matrix_net(compact)});
    CHECK(file[16] == 3);
    const Graph loaded = parse_netc(file, nullptr).graph;
    check_close(weights_in(loaded), matrix, 0);
    CHECK((netc_bytes({loaded}) == file));
  }
}

// Never write this file again: it stands for those that users hold. Its outputs are one matrix in the three forms.
TEST_CASE("a version 3 file still opens, with the values that it had", "[optimize]") {
  const Graph graph = load_netc(project_file("tests/format/version_3.netc")).graph;
  REQUIRE(graph.outputs.size() == 3);
  for (const Port& output : graph.outputs) {
    const Tensor& constant = *graph.constant(output.value);
    CHECK(holds_halves(constant) == output.name.ends_with("halves"));
    CHECK(is_sparse(constant) == output.name.starts_with("sparse"));
    check_close(constant, patterned_matrix(), 0);
  }
}

TEST_CASE("a right checksum does not excuse a malformed sparse matrix", "[optimize]") {
  const std::string file = netc_bytes({matrix_net(as_sparse(patterned_matrix(), false))});
  const stored::Contents contents = stored::unseal(file);
  const auto cause = [&](std::string_view weights) {
    return error_of([&] { parse_netc(stored::seal(contents.header, {weights}, 3).append(weights), nullptr); });
  };
  const auto cause_with = [&](std::size_t offset, auto number) {
    std::string weights(contents.weights);
    std::memcpy(&weights[offset], &number, sizeof(number));
    return cause(weights);
  };
  // The five starts are 0, 37, 38, 74 and 75, and the columns follow at 64.
  CHECK_THAT(cause_with(0, std::uint32_t{1}), mentions("starts"));
  CHECK_THAT(cause_with(4, std::uint32_t{4'000'000'000}), mentions("starts"));
  CHECK_THAT(cause_with(16, std::uint32_t{76}), mentions("starts"));
  CHECK_THAT(cause_with(64 + 2, std::uint16_t{0}), mentions("column"));
  CHECK_THAT(cause_with(64 + 2 * 36, std::uint16_t{256}), mentions("column"));
  CHECK_THAT(cause_with(64 + 2 * 37, std::uint16_t{260}), mentions("column"));
  CHECK_THAT(cause_with(64 + 2 * 37, std::uint16_t{255}), mentions("column"));
  for (std::size_t size = 0; size < contents.weights.size(); size += 64)
    CHECK_THAT(cause(contents.weights.substr(0, size)), mentions("outside its weights"));
}

}  // namespace
}  // namespace netc::test
