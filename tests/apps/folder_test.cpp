#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <sstream>

#include "apps/colour_net.h"

namespace netc::test {
namespace {

constexpr std::string_view kRun = "netrun colour.prototxt --labels=labels.txt ";

std::string run(std::string_view arguments) { return fmt::format("{}{}", kRun, arguments); }

std::vector<Json> lines_of(const std::string& text) {
  std::vector<Json> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(Json::parse(line));
  return lines;
}

// "file=label " for each line, with '!' for the label of one that failed.
std::string answers_in(const std::string& text) {
  std::string answers;
  for (Json& line : lines_of(text)) {
    answers += fmt::format("{}={} ", line["file"].get<std::string>(),
                           line.contains("error") ? "!" : line["outputs"]["prob"]["top"][0]["name"].get<std::string>());
  }
  return answers;
}

TEST_CASE("a folder gives a line for each picture in order, and a bad one stops no other") {
  const Workspace here;
  write_colour_net(here);
  here.write("in/a.PNG", here.read("red.png"));
  here.write("in/b.png", here.read("red.png").substr(0, 50));
  here.write("in/c/d e.jfif", jpeg_file(plain_picture({16, 16}, {0, 200, 0})));
  here.write("in/f.gif", "GIF89a");
  here.write("in/g.png", here.read("blue.png"));
  here.write("in/._a.png", "A companion from macOS.");
  here.write("in/notes.txt", "No picture.");
  std::filesystem::create_directory_symlink("..", here / "in/c/loop");
  for (const char* options :
       {"--threads=1", "--threads=3", "--threads=2 --batch=2", "--threads=2 --device=reference"}) {
    const Outcome outcome = here.run(run(fmt::format("in --results=out.jsonl --overwrite --json {}", options)));
    CHECK(outcome.status == 1);
    CHECK(answers_in(here.read("out.jsonl")) == "a.PNG=deep red b.png=! c/d e.jfif=green f.gif=! g.png=blue ");
    CHECK_THAT(outcome.err, mentions("b.png: this PNG is damaged"));
    CHECK(outcome.json()["pictures"] == 5);
    CHECK(outcome.json()["failed"] == 2);
  }
  CHECK(here.run(run("in --json")).json()["results"].size() == 5);
  CHECK_THAT(here.refuse(run("red.png blue.png --json >/dev/full")), mentions("standard output"));
  CHECK_THAT(here.succeed(run("red.png blue.png --top=1")).out,
             mentions("red.png: deep red (0.8438)\nblue.png: blue (0.8438)\n2 images in"));
  std::filesystem::create_directory(here / "empty");
  CHECK_THAT(here.refuse(run("empty --results=none.jsonl")), mentions("no JPEG or PNG"));
}

TEST_CASE("a list gives the same accuracy however it was saved") {
  const Workspace here;
  write_colour_net(here);
  here.write("lists/input/my red 2.png", here.read("red.png"));
  for (const char* text : {"input/my red 2.png 2\nblue.png 1\nblue.png 0\ngreen.png\n",
                           "\xEF\xBB\xBFinput/my red 2.png 2\r\nblue.png 1\r\nblue.png 0\r\ngreen.png\r\n\r\n\r\n",
                           "\"input/my red 2.png\",2\n\n blue.png\t1 \nblue.png   0\ngreen.png"}) {
    here.write("lists/val.txt", text);
    const Json accuracy = here.succeed(run("lists/val.txt --results=out.jsonl --overwrite --json")).json()["accuracy"];
    CHECK(accuracy == Json{{"pictures", 3}, {"top1", 2.0 / 3}, {"top5", 1}});
    CHECK(answers_in(here.read("out.jsonl")) ==
          "input/my red 2.png=deep red blue.png=blue blue.png=blue green.png=green ");
    CHECK(lines_of(here.read("out.jsonl"))[1]["rank"] == 2);
  }
  here.write("rooted.txt", "/my red 2.png 2\nmy red 2.png 3\nblue.png 0\n");
  const std::vector<Json> lines = lines_of(here.run(run("rooted.txt --root=lists/input --results=-")).out);
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].at("rank") == 1);
  CHECK_THAT(lines[1].at("error").get<std::string>(), mentions("0 to 2"));
  CHECK_THAT(lines[2].at("error").get<std::string>(), mentions("no lists/input/blue.png; check --root"));
}

TEST_CASE("a spreadsheet's heading, empty cells and quotes are no pictures, and any row's line can be resumed") {
  const Workspace here;
  write_colour_net(here);
  here.write("say \"red\".png", here.read("red.png"));
  here.write("val.csv", "path,label,\r\n\"say \"\"red\"\".png\",2,\r\nblue.png,,\r\n,,\r\n");
  CHECK(answers_in(here.succeed(run("val.csv --results=-")).out) == "say \"red\".png=deep red blue.png=blue ");
  here.write("gaps.csv", "missing.png\n,1\nlost\nred.png\n");
  for (const int resumed : {0, 4}) {
    CHECK(here.run(run("gaps.csv --results=out.jsonl --resume --json")).json()["resumed"] == resumed);
    CHECK(answers_in(here.read("out.jsonl")) == "missing.png=! =! lost=! red.png=deep red ");
  }
}

TEST_CASE("wherever a run was stopped, --resume gives what a whole run gives") {
  const Workspace here;
  write_colour_net(here);
  here.write("\xFF.png", here.read("red.png"));
  here.write("list.txt", "red.png 2\n\xFF.png 1\nred.png 0\nmissing.png 0\nblue.png 0\nred.png 2\n");
  const std::string command = run("list.txt --results=out.jsonl --json --resume");
  const Json totals = here.run(command).json();
  const std::string whole = here.read("out.jsonl");
  REQUIRE(lines_of(whole).size() == 6);
  std::vector<std::size_t> cuts = {0, 3};
  for (std::size_t end = whole.find('\n'); end != std::string::npos; end = whole.find('\n', end + 1)) {
    cuts.insert(cuts.end(), {end - 20, end, end + 1});
  }
  for (const std::size_t cut : cuts) {
    CAPTURE(cut);
    here.write("out.jsonl", whole.substr(0, cut));
    const Json resumed = here.run(command).json();
    CHECK(here.read("out.jsonl") == whole);
    CHECK(resumed.at("resumed") == std::ranges::count(whole.substr(0, cut), '\n'));
    CHECK(resumed.at("accuracy") == totals.at("accuracy"));
    CHECK(resumed.at("failed") == 1);
  }
}

TEST_CASE("the option --resume follows pictures that have moved, and is not misled by others of the same names") {
  const Workspace here;
  write_colour_net(here);
  here.write("first/1.png", here.read("red.png"));
  here.write("other/1.png", encode_png(plain_picture({64, 64}, {1, 2, 4})));
  here.succeed(run("first --results=out.jsonl"));
  CHECK_THAT(here.refuse(run("other --results=out.jsonl --resume")), mentions("another image than other/1.png"));
  std::filesystem::rename(here / "first", here / "moved");
  here.write("moved/2.png", here.read("blue.png"));
  CHECK(here.succeed(run("moved --results=out.jsonl --resume --json")).json()["resumed"] == 1);
  CHECK(answers_in(here.read("out.jsonl")) == "1.png=deep red 2.png=blue ");
}

TEST_CASE("the option --resume notices another picture of the same name and size") {
  const Workspace here;
  write_colour_net(here);
  constexpr std::size_t kBytes = 1000;  // What follows a PNG's end is not read.
  const auto padded = [&](const std::string& name) {
    std::string file = here.read(name);
    file.resize(kBytes);
    return file;
  };
  here.write("in/1.png", padded("red.png"));
  here.succeed(run("in --results=out.jsonl"));
  const std::string before = here.read("out.jsonl");
  const auto written = std::filesystem::last_write_time(here / "in/1.png");
  here.write("in/1.png", padded("blue.png"));
  std::filesystem::last_write_time(here / "in/1.png", written);
  REQUIRE(lines_of(before).at(0).at("bytes") == here.read("in/1.png").size());
  CHECK_THAT(here.refuse(run("in --results=out.jsonl --resume")), mentions("another image than in/1.png"));
  CHECK(here.read("out.jsonl") == before);
}

TEST_CASE("the option --resume notices a label that has changed, but not a list's new order") {
  const Workspace here;
  write_colour_net(here);
  const std::string command = run("list.txt --results=out.jsonl --resume");
  here.write("list.txt", "red.png 2\nred.png 0\nblue.png 0\ngreen.png\n");
  here.succeed(command);
  for (const char* changed : {"red.png 2\nred.png 1\n", "blue.png\n", "green.png 1\n"}) {
    here.write("list.txt", changed);
    CHECK_THAT(here.refuse(command), mentions("another label"));
  }
  here.write("list.txt", "blue.png 0\nred.png 0\nred.png 1\nred.png 2\n");
  CHECK(here.succeed(command + " --json").json()["resumed"] == 4);
  CHECK(answers_in(here.read("out.jsonl")) ==
        "red.png=deep red red.png=deep red blue.png=blue green.png=green red.png=deep red ");
}

TEST_CASE("results are never mixed, and neither unfinished ones nor other files are lost") {
  const Workspace here;
  write_colour_net(here);
  here.succeed(run(". --results=out.jsonl"));
  const std::string whole = here.read("out.jsonl");
  const std::string first = whole.substr(0, whole.find('\n') + 1);
  here.write("out.jsonl", first);
  for (const char* again : {".", ". --top=1", "red.png"})
    CHECK_THAT(here.refuse(run(again) + " --results=out.jsonl"), mentions("--resume") && mentions("--overwrite"));
  CHECK_THAT(here.refuse(run(". --results=out.jsonl --resume --scale=2")), mentions("other options"));
  const int holder = open((here / "out.jsonl").c_str(), O_RDONLY | O_CLOEXEC);
  REQUIRE(flock(holder, LOCK_EX) == 0);
  CHECK_THAT(here.refuse(run(". --results=out.jsonl --resume")), mentions("another run"));
  close(holder);
  CHECK(here.read("out.jsonl") == first);
  for (const char* text : {"Notes.", "{\"file\":\"x\"}\n"}) {
    here.write("other.json", text);
    CHECK_THAT(here.refuse(run(". --results=other.json --overwrite")), mentions("left alone"));
    CHECK(here.read("other.json") == text);
  }

  const Outcome full = here.run("ulimit -f 1; " + run("-q . red.png red.png red.png --results=full.jsonl"));
  CHECK(full.status == 1);
  CHECK_THAT(full.err, mentions("cannot write"));
  CHECK(here.read("full.jsonl").ends_with("}\n"));
}

TEST_CASE("a mistyped picture, list or root stops a folder job before it writes") {
  const Workspace here;
  write_colour_net(here);
  here.write("list.txt", "red.png\nblue.png\n");
  here.write("elsewhere/list.txt", "1.png\n");
  here.succeed(run("list.txt --results=out.jsonl"));
  const std::string before = here.read("out.jsonl");
  for (const char* typo : {"typo.png", "red.png typo.png", ". typo.txt", "list.txt --root=typo",
                           "list.txt --root=elsewhere", "list.txt elsewhere/list.txt"}) {
    for (const char* results : {"out.jsonl --overwrite", "out.jsonl --resume", "new.jsonl"})
      here.refuse(run(fmt::format("{} --results={}", typo, results)));
  }
  CHECK(here.read("out.jsonl") == before);
}

TEST_CASE("the option --resume knows a picture however its path is spelt") {
  const Workspace here;
  write_colour_net(here);
  for (const char* name : {"a/1.png", "a/2.png", "b/1.png"}) here.write(name, here.read("red.png"));
  here.write("b/2.png", "Damaged.");
  here.write("list.txt", "./b/2.png\nb//1.png\nb/../a/1.png\nlink/2.png\n");
  std::filesystem::create_directory_symlink("a", here / "link");
  const auto resume = [&](const std::string& places) { return here.run(run(places + " --results=o --resume --json")); };
  resume("a");
  for (const char* places : {"b a", "./a ./b/", "\"$PWD\"/b link", "a ./a b", "list.txt", "b"}) {
    CAPTURE(places);
    CHECK(resume(places).json()["pictures"] == 4);
    CHECK(answers_in(here.read("o")) == "1.png=deep red 2.png=deep red b/1.png=deep red b/2.png=! ");
  }
  std::filesystem::rename(here / "a", here / "moved");
  CHECK(resume("moved b").json()["pictures"] == 4);
  here.write("o", here.read("o") + here.read("o"));
  CHECK_THAT(resume("b").err, mentions("more often"));
}

TEST_CASE("two files never share a name in the results of a folder job") {
  const Workspace here;
  write_colour_net(here);
  for (const char* name : {"in/caf\xE8.png", "in/caf\xE9.png", "in/caf\\xe9.png", "in/café.png", "a/b/1.png"})
    here.write(name, here.read("red.png"));
  CHECK(answers_in(here.succeed(run("in --results=-")).out) ==
        R"(caf\x5cxe9.png=deep red café.png=deep red caf\xe8.png=deep red caf\xe9.png=deep red )");
  here.write("b/1.png", here.read("blue.png"));
  for (const char* list : {"a/b/list.txt", "b/list.txt"}) here.write(list, "1.png\n");
  CHECK(answers_in(here.succeed(run("a/b/list.txt b/list.txt --results=-")).out) == "a/b/1.png=deep red b/1.png=blue ");
  here.succeed(run("a --results=out.jsonl"));
  here.succeed(run("a b --results=out.jsonl --resume"));
  CHECK(answers_in(here.read("out.jsonl")) ==
        fmt::format("b/1.png=deep red {}=blue ", std::filesystem::canonical(here / "b/1.png").native()));
}

TEST_CASE("a folder job runs or names all that looks like a picture") {
  const Workspace here;
  write_colour_net(here);
  for (const char* name : {"in/download", "in/.hidden.png", "in/.cache/1.png", "other/1.png", "in/x.JXL"})
    here.write(name, here.read("red.png"));
  here.write("in/.git/config", "No picture.");
  std::filesystem::create_directory_symlink("../other", here / "in/linked");
  std::filesystem::create_directory_symlink("../unmounted", here / "in/broken");
  const Outcome outcome = here.succeed(run("in --results=-"));
  CHECK(answers_in(outcome.out) == "download=deep red linked/1.png=deep red x.JXL=deep red ");
  CHECK_THAT(outcome.err, mentions("in/.hidden.png") && mentions("in/.cache") && mentions("in/broken"));
  CHECK(here.succeed(run("in --json -q")).json()["passed_over"] == 3);
}

TEST_CASE("a list is read as spreadsheets save it") {
  const Workspace here;
  write_colour_net(here);
  here.write("a, b;c.png", here.read("red.png"));
  for (const char* text : {
           "\"a, b;c.png\",\"2\"\n\"blue.png\",\"1\"\n",
           "\"a, b;c.png\",2.0\nblue.png,1.000e+00\n",
           "\"a, b;c.png\";2,0\nblue.png;1,0\n",
           "a, b;c.png\t2\t7\nblue.png\t1\tsee red.png\n",
           "\"a, b;c.png\",2,\"two\nlines, 0\"\nblue.png,1,5\n",
           "Our test set,,\n,File name,width,Label\n0,\"a, b;c.png\",8,2\n1,blue.png,8,1\n",
           "Bild;Klasse\n\"a, b;c.png\";2\nblue.png;1\n",
       }) {
    CAPTURE(text);
    here.write("val.csv", text);
    const std::string results = here.succeed(run("val.csv --results=-")).out;
    REQUIRE(answers_in(results) == "a, b;c.png=deep red blue.png=blue ");
    CHECK(lines_of(results)[0]["truth"] == 2);
    CHECK(lines_of(results)[1]["truth"] == 1);
  }
  for (const char* row : {"red.png,1.5", "red.png,red", "red.png,\"1,000\"", "red.png,1,\"open"}) {
    here.write("val.csv", fmt::format("blue.png,0\n{}\ngreen.png,1\n", row));
    CHECK_THAT(here.refuse(run("val.csv --results=out.jsonl")), mentions("val.csv:2:"));
  }
  here.write("val.csv", "path,width,height\nred.png,2,2\n");
  CHECK_THAT(here.refuse(run("val.csv")), mentions("which number is the class"));
}

TEST_CASE("the option --resume notices other outputs of a converted model") {
  const Workspace here;
  write_colour_net(here);
  here.succeed("netc convert colour.prototxt --output-blob=mean --output-blob=prob");
  here.succeed("netrun colour.netc red.png --results=out.jsonl --output-blob=mean");
  CHECK_THAT(here.refuse("netrun colour.netc . --results=out.jsonl --resume"), mentions("other options"));
}

#ifndef __SANITIZE_ADDRESS__  // It needs more address space than any limit allows.
TEST_CASE("a picture that lacks memory gets no line, and --resume runs it") {
  const Workspace here;
  here.write("net.prototxt", input("data", {1, 1, 4, 4}) +
                                 layer("wide", "Tile", {"data"}, "tile_param { axis: 1 tiles: 64 }") +
                                 layer("out", "Pooling", {"wide"}, "pooling_param { pool: MAX global_pooling: true }"));
  for (const Index side : {1, 1200, 2})
    here.write(fmt::format("{}.png", side), encode_png(plain_picture({side, side}, {1})));
  const std::string command = "netrun net.prototxt . --resize=none --threads=1 --results=out.jsonl --json --resume";
  const Outcome limited = here.run("ulimit -v 300000; " + command);
  CHECK(limited.status == 1);
  CHECK(limited.json()["pictures"] == 2);
  CHECK(limited.json()["postponed"] == 1);
  CHECK(here.succeed(command).json()["resumed"] == 2);
  CHECK(lines_of(here.read("out.jsonl")).at(2).at("width") == 1200);
}

TEST_CASE("a PNG whose rows find no memory is postponed, and not called damaged") {
  const Workspace here;
  here.write("net.prototxt", input("data", {1, 1, 4, 4}) + layer("out", "ReLU", {"data"}));
  // One row of 60 million 16-bit pixels with alpha, which libpng holds twice. Its data is never reached.
  using namespace std::string_literals;
  here.write("in/wide.png",
             "\211PNG\15\12\32\12\0\0\0\15IHDR\3\223\207\0\0\0\0\1\20\4\0\0\0\362\37\247A\0\20\0\0IDAT"s);
  const std::string command = "netrun net.prototxt in --threads=1 --results=out.jsonl --json";
  CHECK(here.run("ulimit -v 300000; " + command).json()["postponed"] == 1);
  CHECK(here.read("out.jsonl").empty());
}
#endif

TEST_CASE("pictures share a batch only where each gives what it gives alone") {
  const Workspace here;
  write_colour_net(here);
  const auto [tail, batch] = GENERATE(table<std::string, std::string>({
      {layer("out", "Convolution", {"data"}, "convolution_param { num_output: 2 kernel_size: 3 }"), "batch: 3"},
      {layer("out", "Softmax", {"data"}, "softmax_param { axis: 0 }"), "batch: 1"},
      {layer("out", "BatchNorm", {"data"}, "batch_norm_param { use_global_stats: false }"), "batch: 1"},
      {layer("out", "Concat", {"data", "data"}, "concat_param { axis: 0 }"), "batch: 1"},
      {layer("out", "Reshape", {"data"}, "reshape_param { shape { dim: [1, -1] } }"), "batch: 1"},
  }));
  here.write("net.prototxt", input("data", {1, 3, 4, 4}) + tail);
  const std::string command = "netrun net.prototxt --random-weights . --results=- --threads=1 -v --batch=";
  const Outcome together = here.succeed(command + "3");
  CHECK_THAT(together.err, mentions(batch));
  const auto last_values = [](const Outcome& outcome) {
    const std::vector<float> values = lines_of(outcome.out).at(2)["outputs"]["out"]["values"];
    return Tensor({std::ssize(values)}, values);
  };
  check_close(last_values(together), last_values(here.succeed(command + "1")));
}

TEST_CASE("at their own sizes, a picture that the net cannot take fails alone") {
  const Workspace here;
  here.write("net.prototxt", input("data", {1, 1, 4, 4}) + layer("out", "Convolution", {"data"},
                                                                 "convolution_param { num_output: 1 kernel_size: 4 }"));
  for (const Index side : {2, 5, 6})
    here.write(fmt::format("{}.png", side), encode_png(plain_picture({side, side}, {1})));
  const std::vector<Json> lines =
      lines_of(here.run("netrun net.prototxt --random-weights . --resize=none --results=-").out);
  REQUIRE(lines.size() == 3);
  CHECK_THAT(lines[0].at("error").get<std::string>(), mentions("layer 'out'"));
  CHECK(lines[2].at("outputs").at("out").at("shape") == Shape{1, 1, 3, 3});
}

TEST_CASE("a folder with more names than are sorted at once gives each once") {
  const Workspace here;
  write_colour_net(here);
  constexpr int kCount = 4200;
  std::filesystem::create_directory(here / "in");
  for (int i = 0; i < kCount; ++i)
    std::filesystem::create_hard_link(here / "red.png", here / fmt::format("in/{}.png", i));
  std::istringstream text(here.succeed(run("in --top=1 --threads=4")).out);
  Names seen;
  int lines = 0;
  for (std::string line; std::getline(text, line) && line.ends_with("deep red (0.8438)"); ++lines) seen.insert(line);
  CHECK(lines == kCount);
  CHECK(seen.size() == kCount);
}

}  // namespace
}  // namespace netc::test
