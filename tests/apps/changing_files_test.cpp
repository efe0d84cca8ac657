#include "apps/small_net.h"
#include "caffe/nets.h"

namespace netc::test {
namespace {

// Writes m.netc and new.netc, which differ only in their weights, and have the same size and time.
void write_two_models(const Workspace& here) {
  here.write("m.prototxt", input("data", {1, 1, 64, 64}) +
                               layer("fc", "InnerProduct", {"data"}, "inner_product_param { num_output: 2 }"));
  for (const float weight : {2.0F, 1.0F}) {
    here.write("m.caffemodel", stored_layer("fc", {Tensor::filled({2, 4096}, weight), Tensor::filled({2}, 0)}));
    here.succeed(std::string("netc convert m.prototxt -o ") + (weight == 1 ? "m.netc" : "new.netc"));
  }
  here.succeed("touch -r m.netc new.netc");
}

TEST_CASE("netrun gives no result from a file that was written into as it ran", "[api]") {
  const Workspace here;
  write_two_models(here);
  const std::string change = GENERATE("cp new.netc m.netc", "cp -p new.netc m.netc", "truncate -s 0 m.netc",
                                      "printf x | dd of=m.netc bs=1 seek=9000 conv=notrunc status=none");
  INFO(change);
  // Opening a pipe for the trace holds netrun after it has loaded the model, until the pipe is read.
  const Outcome outcome =
      here.run("mkfifo trace csv && { netrun m.netc --json --trace=trace --profile-csv=csv & cat trace >/dev/null && " +
               change + "; cat csv >/dev/null; wait $!; }");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.json().at("error").get<std::string>(), mentions("m.netc: it changed while it was in use"));
}

TEST_CASE("netrun says which file was cut short under it", "[api]") {
  const Workspace here;
  write_two_models(here);
  const Outcome outcome = here.run(
      "mkfifo log && { netrun m.netc --json --repeat=10000000 2>log & "
      "{ read -r note; truncate -s 0 m.netc; cat; } <log >&2; wait $!; }");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("m.netc: it changed while it was in use"));
  CHECK(outcome.json().contains("error"));
}

TEST_CASE("a run is not disturbed by a model that is renamed over its own", "[api]") {
  const Workspace here;
  write_two_models(here);
  here.succeed(
      "mkfifo trace csv && { netrun m.netc --trace=trace --profile-csv=csv & cat trace >/dev/null; "
      "mv new.netc m.netc; cat csv >/dev/null; wait $!; }");
}

TEST_CASE("a long job keeps the model that it started with", "[api]") {
  const Workspace here;
  write_two_models(here);
  here.write("frame", std::string(4096, '\1'));
  const std::string change = GENERATE("cp new.netc m.netc", "truncate -s 0 m.netc");
  const Outcome outcome = here.succeed(
      "mkfifo in out && { netrun m.netc --video=64x64 --pix-fmt=gray --results=- <in >out & "
      "{ cat frame >&3; read -r first; " +
      change + "; cat frame >&3; exec 3>&-; cat; } 3>in <out; wait $!; }");
  CHECK(outcome.json().at("frame") == 1);
  CHECK_THAT(outcome.out, mentions("4096"));
}

}  // namespace
}  // namespace netc::test
