#include <tinyxml2.h>

#include <map>

#include "apps/colour_net.h"
#include "apps/small_net.h"
#include "data/npy.h"

namespace netc::test {
namespace {

std::map<std::string, std::string> files_under(const Workspace& here, const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const std::string& name : here.names(folder)) files[name] = here.read(std::filesystem::path(folder) / name);
  return files;
}

TEST_CASE("a disk that fills within a set of files leaves the earlier set whole", "[writing]") {
  const Workspace here;
  const auto write_net = [&](int gain) {
    here.write("net.prototxt", input("x", {1, 2}) +
                                   layer("a", "Power", {"x"}, fmt::format("power_param {{ scale: {} }}", gain)) +
                                   layer("b", "Tile", {"x"}, "tile_param { tiles: 4000 }"));
  };
  write_npy(here / "x.npy", Tensor({1, 2}, {1, 3}));
  const std::string command = GENERATE(as<std::string>(), "netrun net.prototxt x.npy --output-dir=out",
                                       "netrun net.prototxt x.npy --dump-blobs=out",
                                       "netrun net.prototxt x.npy --top-diff a=x.npy --output-dir=out",
                                       "netc toonnx net.prototxt -o out/model.onnx --test-data out");
  std::filesystem::create_directory(here / "out");
  write_net(2);
  here.succeed(command);
  const auto earlier = files_under(here, "out");
  write_net(3);
  CHECK_THAT(here.refuse("ulimit -f 16 && " + command), mentions("cannot write"));
  CHECK((files_under(here, "out") == earlier));
  here.succeed(command);
  CHECK((files_under(here, "out") != earlier));
}

TEST_CASE("a set may have more files than the process can hold open", "[writing]") {
  const Workspace here;
  std::string net = input("x", {1});
  for (int i = 0; i < 40; ++i) net += layer(fmt::format("y{}", i), "TanH", {"x"});
  here.write("net.prototxt", net);
  here.succeed("ulimit -n 24 && netrun net.prototxt --repeat=1 --output-dir=out");
  CHECK(here.names("out").size() == 40);
}

TEST_CASE("any result can go to standard output, which then has nothing else", "[writing]") {
  const Workspace here;
  write_small_net(here);
  write_colour_net(here);
  const std::vector<std::pair<std::string, std::string>> commands = {
      {"netc convert model.prototxt -o ", "a.netc"},      {"netc convert model.prototxt --format=json -o ", "a.json"},
      {"netc toonnx model.prototxt -o ", "a.onnx"},       {"netc optimize model.prototxt --weights=fp16 -o ", "b.netc"},
      {"netc tojson model.prototxt -o ", "b.json"},       {"netc draw model.prototxt -o ", "a.dot"},
      {"netrun colour.prototxt red.png --draw ", "a.png"}};
  for (const auto& [command, file] : commands) {
    INFO(command);
    here.succeed(command + file);
    CHECK((here.succeed(command + "- | cat").out == here.read(file)));
    CHECK((here.succeed("echo first && " + command + "/dev/stdout").out == "first\n" + here.read(file)));
  }
  const Outcome traced = here.succeed("netrun model.prototxt --trace=-");
  CHECK(traced.json().contains("traceEvents"));
  CHECK_THAT(traced.err, mentions("GFLOP/s"));
  CHECK(here.succeed("netrun model.prototxt --profile-csv=-").out.starts_with("name,type,"));
  CHECK(here.succeed("netrun colour.prototxt red.png --results=/dev/stdout").json()["file"] == "red.png");
  CHECK(here.succeed("netc convert --batch . --output-dir=all --format=json --report=-").json()["models"].size() == 3);
  CHECK(!here.names().contains("-"));

  CHECK_THAT(here.refuse("netrun model.prototxt --trace=- --profile-csv=-", 2), mentions("standard output"));
  CHECK(here.run("netrun model.prototxt --trace=- --json").json().contains("error"));
  CHECK_THAT(here.refuse("netrun model.prototxt --repeat=1 --output-dir=-", 2), mentions("folder"));
  CHECK_THAT(here.refuse("netc convert model.prototxt -o - >/dev/full"), mentions("cannot write"));
}

TEST_CASE("a result does not replace a file of another kind, or another result", "[writing]") {
  const Workspace here;
  write_small_net(here);
  write_colour_net(here);
  here.write("x.bin", raw_floats({1, 2}));
  here.succeed("netc convert model.prototxt");
  const auto earlier = files_under(here, ".");
  for (const char* command :
       {"netrun colour.prototxt --trace red.png", "netrun model.netc --profile-csv x.bin",
        "netrun model.prototxt --trace model.netc", "netc tojson model.prototxt -o model.netc",
        "netc convert model.prototxt -o new.json", "netc convert model.prototxt -o new.prototxt",
        "netc convert model.prototxt --format=json -o new.onnx", "netc optimize model.netc --weights=fp16 -o red.png",
        "netc convert --batch . --output-dir=out --junit=model.netc"}) {
    CHECK_THAT(here.refuse(command, 2), mentions("end the name in"));
  }
  const std::string batch = "netc convert --batch . --output-dir=out --report=";
  CHECK_THAT(here.refuse(batch + "r --junit=./r", 2), mentions("a file of its own"));
  CHECK_THAT(here.refuse(batch + "out"), mentions("it is a folder"));
  CHECK((files_under(here, ".") == earlier));
  here.succeed("netc convert model.prototxt -o model.bin");
}

TEST_CASE("a closed standard stream does not turn into a result's file", "[writing]") {
  const Workspace here;
  write_colour_net(here);
  here.succeed("netrun colour.prototxt red.png --results=a.jsonl");
  here.succeed("netrun colour.prototxt red.png --results=b.jsonl 2>&-");
  CHECK(here.read("b.jsonl") == here.read("a.jsonl"));
  CHECK(here.run("netrun colour.prototxt red.png --results=c.jsonl >&-").status == 1);
  CHECK(here.read("c.jsonl") == here.read("a.jsonl"));
}

TEST_CASE("tuning says so if its choices cannot be kept", "[writing]") {
  const Workspace here;
  write_small_net(here);
  const std::string tune = " netrun model.prototxt --repeat=1 --tune";
  CHECK_THAT(here.succeed("XDG_CACHE_HOME=$PWD/model.prototxt" + tune).err, mentions("not kept"));
  CHECK_THAT(here.succeed("XDG_CACHE_HOME=$PWD/cache" + tune).err, !mentions("not kept"));
}

TEST_CASE("a batch goes on with the threads that it can start", "[writing]") {
  const Workspace here;
  write_small_net(here, "a");
  write_small_net(here, "b");
  // A thread's stack is then larger than all the memory.
  const std::string limits = "ulimit -s 2000000 && ulimit -v 1000000";
  if (here.run(limits + " && netc --version").status != 0) {
    WARN("netc cannot start under such limits, as with a sanitizer");
    return;
  }
  here.succeed(limits + " && netc convert --batch . --output-dir=out --jobs=2");
  CHECK(here.names("out") == Names{"a.netc", "b.netc"});
}

TEST_CASE("any name stays text in every output, and leads out of no folder", "[writing]") {
  const Workspace here;
  const std::vector<std::string> names = {
      "../../x", R"(\"><script>]]>)", "=1+1", R"(a\n\033[2J\302\233)", R"(\377\357\277\276)", std::string(1000, 'n')};
  std::string net = input("data", {1, 3, 4, 4});
  for (const std::string& name : names) net += layer(name, "Bias", {"data"});
  here.write("models/net.prototxt", net);
  here.write("red.png", encode_png(plain_picture({8, 6}, {4, 1, 2})));
  write_npy(here / "dy.npy", Tensor::filled({1, 3, 4, 4}, 1));
  std::filesystem::create_directories(here / "a/b");
  const Names before = here.names();

  const auto require_text = [](const std::string& text) {
    CHECK_THAT(text, !mentions("\033") && !mentions("\302\233") && !mentions("\377") && !mentions("a\n\\x1b"));
  };
  const auto run = [&](const std::string& command) {
    Outcome outcome = here.succeed("cd a/b && " + command + " --random-weights");
    INFO(command);
    require_text(outcome.err);
    return outcome;
  };
  const std::string model = " ../../models/net.prototxt ";
  for (const std::string& command :
       {"netc convert" + model, "netc toonnx --test-data data" + model, "netc draw" + model,
        "netc draw --fused -o -" + model, "netc optimize --weights=fp16" + model, "netc info" + model,
        "netrun" + model +
            "../../red.png --verify --output-dir=out --dump-blobs=all --trace=t.json --profile-csv=t.csv",
        "netrun" + model + "../../red.png --top-diff ../../x=../../dy.npy --output-dir=back",
        "netrun" + model + "--standalone --roofline=chart.svg --profile-csv=alone.csv",
        "netrun" + model + "../../red.png ../../red.png"}) {
    require_text(run(command).out);
  }
  for (const std::string& command :
       {"netc tojson" + model, "netc tojson --fused" + model, "netc check --json" + model, "netc info --json" + model,
        "netc optimize --weights=fp16 --json" + model, "netrun --profile --json" + model, "netrun --trace=-" + model,
        "netrun" + model + "../../red.png --results=-"}) {
    CHECK_THAT(run(command).json().dump(), mentions(R"("\"><script>]]>")") && mentions(names.back()));
  }
  run("netc convert --batch ../../models --output-dir=batch --report=r.json --junit=r.xml");
  CHECK(Json::parse(here.read("a/b/r.json"))["models"].size() == 1);

  for (const char* file : {"a/b/net.svg", "a/b/chart.svg", "a/b/r.xml"}) {
    const std::string text = here.read(file);
    require_text(text);
    CHECK(tinyxml2::XMLDocument().Parse(text.c_str()) == tinyxml2::XML_SUCCESS);
    CHECK_THAT(text, !mentions("<script") && !mentions("\uFFFE"));
  }
  for (const char* file : {"a/b/t.csv", "a/b/alone.csv"}) {
    require_text(here.read(file));
    CHECK_THAT(here.read(file), mentions("\n\"'=1+1\","));
  }
  CHECK(here.names("a/b/out").size() == names.size());
  CHECK(here.names("a/b/all").size() == names.size() + 1);
  for (const std::string& name : here.names()) CHECK((before.contains(name) || name.starts_with("a/b/")));
}

TEST_CASE("a command that fails late leaves all its earlier files", "[writing]") {
  const Workspace here;
  const auto write_net = [&](int gain) {
    std::string net = input("x", {1, 2});
    for (int i = 0; i < 40; ++i)
      net += layer(fmt::format("y{}", i), "Power", {"x"}, fmt::format("power_param {{ scale: {} }}", gain));
    here.write(fmt::format("in/{}/net.prototxt", gain), net);
    here.write("net.prototxt", net);
  };
  write_npy(here / "x.npy", Tensor({1, 2}, {1, 3}));
  const auto [command, failure] = GENERATE(table<std::string, std::string>(
      {{"netrun net.prototxt x.npy --output-dir=out --dump-blobs=out/blobs", " --expect y0=x.npy"},
       {"netrun net.prototxt x.npy --output-dir=out --trace=out/trace.json", " --profile-csv=/dev/full"},
       {"netc convert --batch in --output-dir=converted --report=out/report.json", " --junit=/dev/full"},
       {"netc toonnx net.prototxt -o out/net.onnx", " --test-data=taken"}}));
  std::filesystem::create_directories(here / "out");
  std::filesystem::create_directories(here / "taken/model.onnx");
  write_net(2);
  here.succeed(command);
  const auto earlier = files_under(here, "out");
  write_net(3);
  CHECK(here.run("ulimit -n 24 && " + command + failure).status == 1);
  CHECK((files_under(here, "out") == earlier));
}

}  // namespace
}  // namespace netc::test
