#include <clocale>
#include <cstdlib>

#include "apps/workspace.h"
#include "graph/layer_details.h"
#include "nets.h"

namespace netc::test {
namespace {

// While it lives, the C library writes and reads numbers with a decimal comma. The machine need have no such locale.
class DecimalComma {
 public:
  DecimalComma() {
    here_.write("letters", "CHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
    here_.write("rules", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    here_.run("localedef -c -f ./letters -i ./rules ./comma");  // It complains of the categories that are left out.
    setenv("LOCPATH", here_.path().c_str(), 1);
    std::setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
  }
  ~DecimalComma() { std::setlocale(LC_NUMERIC, "C"); }

 private:
  Workspace here_;
};

TEST_CASE("the host program's locale does not change a prototxt's numbers") {
  const DecimalComma locale;
  REQUIRE(std::strtod("0,5", nullptr) == 0.5);

  const NetFiles scaled{layer("x", "Input", {}, "input_param { shape { dim: 1 } } transform_param { scale: 0.25 }")};
  CHECK(transform_of(scaled.import().graph.layers, "x").scale == 0.25F);

  const NetFiles proposing{input("scores", {1, 2, 1, 1}) + input("offsets", {1, 4, 1, 1}) + input("image", {1, 3}) +
                           layer("y", "Python", {"scores", "offsets", "image"},
                                 "python_param { module: 'proposal_layer' layer: 'ProposalLayer' "
                                 "param_str: '{feat_stride: 8.5, scales: [1], ratios: [1]}' }")};
  CHECK(std::get<op::Proposal>(proposing.import().graph.nodes.at(0).op).stride == 8.5F);
}

}  // namespace
}  // namespace netc::test
