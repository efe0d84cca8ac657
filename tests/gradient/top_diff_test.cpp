#include "apps/small_net.h"
#include "caffe/nets.h"
#include "data/npy.h"

namespace netc::test {
namespace {

// The small net's sums are then 1, 3 and -2.
void write_backward_job(const Workspace& here) {
  write_small_net(here);
  here.write("in.bin", raw_floats({1, 3}));
  write_npy(here / "dy.npy", Tensor({1, 3}, {1, 10, 100}));
}

TEST_CASE("the option --top-diff writes the gradients of the inputs and the weights", "[gradient]") {
  const Workspace here;
  write_backward_job(here);
  here.succeed("netrun model.prototxt in.bin --top-diff out=dy.npy --output-dir=a");
  CHECK(here.names("a/diff") == Names{"data.npy", "fc.0.npy"});
  check_close(read_npy(here / "a/out.npy"), Tensor({1, 3}, {1, 3, 0}));
  check_close(read_npy(here / "a/diff/data.npy"), Tensor({1, 2}, {1, 10}));
  check_close(read_npy(here / "a/diff/fc.0.npy"), Tensor({3, 2}, {1, 3, 10, 30, 0, 0}));

  // From an inner blob, and at the batch that the input brings.
  here.write("two.bin", raw_floats({1, 3, 0, 1}));
  here.write("dy.bin", raw_floats({1, 10, 100, 0, 0, 1}));
  here.succeed("netrun model.prototxt two.bin --top-diff sums=dy.bin --output-dir=b");
  check_close(read_npy(here / "b/diff/data.npy"), Tensor({2, 2}, {101, -90, 1, -1}));
}

TEST_CASE("a wrong --top-diff is refused, and writes nothing", "[gradient]") {
  const Workspace here;
  write_backward_job(here);
  const std::string start = "netrun model.prototxt in.bin --output-dir=a --top-diff ";
  write_npy(here / "long.npy", ramp({1, 4}));
  CHECK_THAT(here.refuse(start + "out=long.npy"), mentions("long.npy: it is 1x4, and the blob 'out' is 1x3"));
  CHECK_THAT(here.refuse(start + "oot=dy.npy"), mentions("'oot', which is no blob of the net; its outputs are 'out'"));
  CHECK_THAT(here.refuse(start + "dy.npy", 2), mentions("takes BLOB=FILE.npy"));
  CHECK_THAT(here.refuse(start + "out=dy.npy --top-diff out=dy.npy", 2), mentions("twice"));
  CHECK_THAT(here.refuse(start + "out=dy.npy --verify", 2), mentions("does not go with --top-diff"));
  here.succeed("netc convert model.prototxt");
  CHECK_THAT(here.refuse("netrun model.netc in.bin --top-diff out=dy.npy"), mentions("give the prototxt"));

  const std::string twin = "layer { name: 'fc' type: 'Bias' bottom: 'data' top: 'data' }\n";
  here.write("twins/net.prototxt", input("data", {1, 3}) + twin + twin);
  CHECK_THAT(here.refuse("netrun twins/net.prototxt dy.npy --random-weights --output-dir=a --top-diff data=dy.npy"),
             mentions("two gradients would be written as 'fc.0'"));
}

}  // namespace
}  // namespace netc::test
