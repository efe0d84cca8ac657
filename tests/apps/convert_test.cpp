#include "apps/small_net.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

TEST_CASE("a folder with a prototxt, its caffemodel and an input needs no options") {
  const Workspace here;
  write_small_net(here);
  here.write("input.bin", raw_floats({1, 3}));
  const Outcome converted = here.succeed("netc convert model.prototxt");
  CHECK_THAT(converted.err, mentions("model.caffemodel"));
  CHECK_THAT(converted.out, mentions("wrote model.netc") && mentions("1 fused as an activation"));
  CHECK(here.succeed("netc tojson model.prototxt").json()["layers"].size() == 2);
  CHECK_THAT(here.succeed("netrun input.bin").out, mentions("out  1x3\n  values: 1 3 0\n"));
}

TEST_CASE("a lone prototxt takes the caffemodel with its stem, else the only one, and never guesses") {
  const Workspace here;
  here.write("input.bin", raw_floats({1, 0}));
  here.write("a b/net.PROTOTXT", kSmallNet);
  CHECK_THAT(here.refuse("netc convert 'a b/net.PROTOTXT'"), mentions("--random-weights"));
  here.write("a b/first.caffemodel", small_weights(2));
  here.write("a b/._first.caffemodel", "resource fork");
  CHECK(output_of(here, "'a b/net.PROTOTXT' input.bin") == Values{2, 0, 2});
  here.write("a b/second.caffemodel", small_weights(3));
  CHECK_THAT(here.refuse("netc convert 'a b/net.PROTOTXT'"), mentions("first.caffemodel, second.caffemodel"));
  here.write("a b/net.CaffeModel", small_weights(4));
  CHECK(output_of(here, "'a b/net.PROTOTXT' input.bin") == Values{4, 0, 4});
}

TEST_CASE("the same model gives the same bytes wherever its files lie") {
  const Workspace here;
  write_small_net(here, "model");
  write_small_net(here, "deep/down/model");
  here.succeed("netc convert model.prototxt -o a.netc && netc convert deep/down/model.prototxt -o b.netc");
  CHECK(here.read("a.netc") == here.read("b.netc"));
}

TEST_CASE("files in the wrong order or of the wrong kind are explained") {
  const Workspace here;
  write_small_net(here);
  here.write("input.bin", raw_floats({1, 3}));
  here.write("page.prototxt", "<!DOCTYPE html>\n<html></html>\n");
  CHECK_THAT(here.refuse("netc convert model.caffemodel model.prototxt"), mentions("swapped"));
  CHECK_THAT(here.refuse("netc convert model.prototxt modle.caffemodel"), mentions("modle.caffemodel: cannot read"));
  CHECK_THAT(here.refuse("netc convert input.bin"), mentions("not a model"));
  CHECK_THAT(here.refuse("netc convert page.prototxt"), mentions("HTML"));
  CHECK_THAT(here.refuse("netc convert ."), mentions("--batch"));
  CHECK_THAT(here.refuse("netc convert model.prototxt model.caffemodel new.netc"), mentions("after -o"));
}

TEST_CASE("a result never replaces a source, and a refusal leaves an earlier result as it was") {
  const Workspace here;
  write_small_net(here);
  here.succeed("netc convert model.prototxt && ln -s model.prototxt link && ln model.caffemodel twin");
  const std::string converted = here.read("model.netc");
  for (const char* command : {"netc convert model.prototxt -o link", "netc convert model.prototxt -o twin",
                              "netc tojson model.prototxt -o ./model.caffemodel", "netc convert model.netc",
                              "netc tojson model.netc -o model.netc"}) {
    CHECK_THAT(here.refuse(command), mentions("overwrite"));
  }
  CHECK(here.read("model.prototxt") == kSmallNet);
  CHECK(here.read("model.caffemodel") == small_weights());
  CHECK_THAT(here.refuse("netc convert model.prototxt --output-blob=nothing"), mentions("nothing"));
  CHECK(here.read("model.netc") == converted);
}

TEST_CASE("a write that fails is an error and leaves nothing behind") {
  const Workspace here;
  write_small_net(here);
  CHECK_THAT(here.refuse("netc tojson model.prototxt >/dev/full"), mentions("standard output"));
  CHECK_THAT(here.refuse("netc --help >/dev/full"), mentions("standard output"));
  CHECK_THAT(here.refuse("netrun model.prototxt --repeat=1 >/dev/full"), mentions("standard output"));
  CHECK_THAT(here.refuse("netc convert model.prototxt -o absent/x.netc"), mentions("absent/x.netc: cannot write"));
  CHECK_THAT(here.refuse("ulimit -f 1 && netc convert model.prototxt --input-shape=data=1,2 -o x.netc "
                         "--stage=" +
                         std::string(2000, 's')),
             mentions("x.netc: cannot write"));
}

TEST_CASE("wrong usage exits 2") {
  const Workspace here;
  write_small_net(here);
  for (const char* arguments :
       {"", "frobnicate", "convert", "convert model.prototxt --nonsense", "convert model.prototxt --input-shape=1,2",
        "convert model.prototxt --input-shape=data=1,,2", "convert model.prototxt --input-shape=data=1,-2",
        "convert model.prototxt --input-shape=data=1,2 --input-shape=data=2,2", "convert model.prototxt --phase=dev",
        "convert model.prototxt --layer-alias=Mine=", "convert model.prototxt --report=r.json", "convert --batch .",
        "convert --batch . --output-dir=out model.prototxt", "tojson model.prototxt --fused --no-fuse"}) {
    here.refuse(fmt::format("netc {}", arguments), 2);
  }
}

TEST_CASE("tojson needs no weights, and with --fused names the layers of each operation") {
  const Workspace here;
  here.write("model.prototxt", kSmallNet);
  const Json plain = here.succeed("netc tojson --input-shape data=5x2 model.prototxt").json();
  CHECK(plain["outputs"][0]["shape"] == Json{5, 3});
  CHECK(plain["layers"][1]["type"] == "ReLU");
  here.succeed("netc tojson model.prototxt --fused -o fused.json");
  const Json fused = Json::parse(here.read("fused.json"));
  REQUIRE(fused["layers"].size() == 1);
  CHECK_THAT(fused["layers"][0].dump(), mentions(R"(["fc","relu"])"));
  here.succeed("netc convert model.prototxt --random-weights");
  CHECK(here.succeed("netc tojson model.netc --fused").json() == fused);
}

TEST_CASE("a lone prototxt never takes the caffemodel that another claims") {
  const Workspace here;
  here.write("input.bin", raw_floats({1, 0}));
  here.write(GENERATE("a.prototxt", "a.prototxt.txt", "a.pt"), kSmallNet);
  here.write("a.caffemodel", small_weights(2));
  here.write("b.prototxt", kSmallNet);
  for (const char* command : {"netc convert b.prototxt", "netc toonnx b.prototxt", "netrun b.prototxt input.bin"})
    CHECK_THAT(here.refuse(command), mentions("a.caffemodel, belongs to"));
  here.write("solver.prototxt", "net: \"b.prototxt\"");
  here.write("solver.caffemodel", small_weights(3));
  CHECK(output_of(here, "b.prototxt input.bin") == Values{3, 0, 3});
  here.succeed("netc convert --batch . --output-dir=out");
  CHECK(output_of(here, "out/b.netc input.bin") == Values{3, 0, 3});
}

}  // namespace
}  // namespace netc::test
