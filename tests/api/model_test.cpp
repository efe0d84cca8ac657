#include <fstream>

#include "api/nets.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

namespace fs = std::filesystem;

Floats read_three(const Model& model) {
  const Model scaled = model.reload({.pictures = {.scale = {16.0F / 255}}});
  return floats_of(Session(model).run({PictureInput(scaled).from_file(project_file("models/digit.png"))})[0]);
}

Error thrown_by(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("no error was thrown");
}

TEST_CASE("a model is the same from files and from memory, in both formats", "[api]") {
  const ScratchFolder here;
  const fs::path prototxt = project_file("models/digits.prototxt");
  const fs::path caffemodel = project_file("models/digits.caffemodel");
  const Model model = Model::load(prototxt, caffemodel);
  const Floats expected = read_three(model);
  CHECK(expected[3] > 0.99F);

  std::vector<std::string> notes;
  CHECK(read_three(Model::load(prototxt, {.on_note = [&](const std::string& note) { notes.push_back(note); }})) ==
        expected);
  REQUIRE(notes.size() == 1);
  CHECK_THAT(notes[0], mentions("digits.caffemodel"));
  CHECK(read_three(Model::from_memory(contents_of(prototxt), contents_of(caffemodel))) == expected);

  model.save(here / "digits.netc");
  std::string bytes = model.to_memory();
  CHECK(bytes == contents_of(here / "digits.netc"));
  CHECK(read_three(Model::load(here / "digits.netc")) == expected);
  const Model copied = Model::from_memory(bytes);
  std::ranges::fill(bytes, 'x');
  CHECK(read_three(copied) == expected);

  model.export_onnx(here / "digits.onnx");
  CHECK_THAT(contents_of(here / "digits.onnx"), mentions("Softmax"));
}

TEST_CASE("a model lists its inputs, outputs, layers and labels", "[api]") {
  const Model model = Model::load(project_file("models/digits.prototxt"),
                                  {.pictures = {.labels_file = project_file("models/digits.txt")}});
  REQUIRE(model.inputs().size() == 1);
  CHECK(model.inputs()[0].name == "data");
  CHECK(model.inputs()[0].shape == Shape{1, 1, 8, 8});
  REQUIRE(model.outputs().size() == 1);
  CHECK(model.outputs()[0].name == "prob");
  CHECK(model.outputs()[0].shape == Shape{1, 10});
  CHECK(model.outputs()[0].kind == OutputKind::kProbabilities);
  CHECK(model.layers().at(2).type == "BatchNorm");
  CHECK(Model::from_memory(model.to_memory()).labels().at(3) == "three");
}

TEST_CASE("a model is reloaded with other outputs, sizes and blobs", "[api]") {
  ModelOptions options = sums_weights();
  const Model model = Model::from_memory(kSumsNet, options);
  options.blobs["fc"][0].writable()[0] = 100;  // The model has its own copy.
  CHECK(run_sums(Session(model)) == Floats{2, 5, 0});

  options = model.options();
  options.outputs = {"sums"};
  options.input_shapes = {{"data", {4, 2}}};
  CHECK(model.reload(options).outputs()[0].shape == Shape{4, 3});
  CHECK(run_sums(Session(model.reload(options))) == Floats{2, 5, -3});

  options.blobs = model.blobs();
  CHECK(floats_of(options.blobs.at("fc").at(0)) == Floats{1, 0, 0, 1, 1, -1});
  options.blobs["fc"][0].writable()[0] = 7;
  CHECK(run_sums(Session(model.reload(options))) == Floats{14, 5, -3});
  CHECK(run_sums(Session(model.reload(model.options()))) == Floats{2, 5, 0});
  CHECK_THAT(error_of([&] { Model::from_memory(model.to_memory()).blobs(); }), mentions("only Caffe's files"));
}

TEST_CASE("nothing that happens to its files changes a loaded model", "[api]") {
  const ScratchFolder here;
  for (const char* name : {"digits.prototxt", "digits.caffemodel"})
    fs::copy(project_file("models") / name, here / name);
  const Model from_caffe = Model::load(here / "digits.prototxt");
  from_caffe.save(here / "digits.netc");
  const Model from_netc = Model::load(here / "digits.netc");
  const Floats expected = read_three(from_caffe);
  const std::string stored = from_caffe.to_memory();

  const std::string fate = GENERATE("overwritten", "truncated", "removed");
  for (const char* name : {"digits.prototxt", "digits.caffemodel", "digits.netc"}) {
    if (fate == "overwritten") std::fstream(here / name) << std::string(fs::file_size(here / name), '?');
    if (fate == "truncated") fs::resize_file(here / name, 0);
    if (fate == "removed") fs::remove(here / name);
  }
  INFO(fate);
  CHECK(read_three(from_netc) == expected);
  CHECK(read_three(from_caffe.reload({})) == expected);
  CHECK(from_caffe.blobs().at("fc").at(0).shape() == Shape{10, 512});
  CHECK((from_caffe.to_memory() == stored));
}

TEST_CASE("an error has a kind and a place", "[api]") {
  const Error missing = thrown_by([] { Model::load("absent.netc"); });
  CHECK(missing.kind() == ErrorKind::kFile);
  CHECK(missing.location().file == "absent.netc");

  const Error unweighted = thrown_by([] { Model::from_memory(kSumsNet); });
  CHECK(unweighted.kind() == ErrorKind::kModel);
  CHECK(unweighted.what() == "<prototxt>:2: layer 'fc': " + unweighted.cause());

  const Model model = sums_model();
  std::string stored = model.to_memory();
  stored.back() ^= 1;
  CHECK_THAT(error_of([&] { Model::from_memory(stored); }), mentions("checksum"));
  CHECK_THAT(error_of([] { Model::from_memory(""); }), mentions("empty"));
  CHECK(thrown_by([&] { Session(model).run({Tensor::filled({1, 3}, 0)}); }).kind() == ErrorKind::kInput);
  CHECK(thrown_by([&] { Session(model, {.threads = -1}); }).kind() == ErrorKind::kUsage);
  CHECK(thrown_by([&] { Session(model, {.device = Device::kOpenCl, .number = 99}); }).kind() == ErrorKind::kDevice);
}

TEST_CASE("wrong files for a model get a remedy that suits a library", "[api]") {
  const ScratchFolder here;
  const fs::path prototxt = project_file("models/digits.prototxt");
  const fs::path caffemodel = project_file("models/digits.caffemodel");
  const fs::path stored = here.write("sums.netc", sums_model().to_memory());
  CHECK(thrown_by([&] { Model::load(stored.parent_path()); }).cause() == "it is a folder, not a file");
  CHECK(thrown_by([&] { Model::load(prototxt, stored); }).diagnostic().remedy.spell(as_member) == "give it alone");
  CHECK_THAT(thrown_by([&] { Model::load(caffemodel, prototxt); }).diagnostic().remedy.spell(as_member),
             mentions("put the prototxt"));
}

TEST_CASE("pixels in memory are preprocessed as the model says", "[api]") {
  const Model model = Model::from_memory(R"(input: "data" input_shape { dim: 1 dim: 3 dim: 2 dim: 1 })"
                                         R"(layer { name: "out" type: "ReLU" bottom: "data" top: "out" })",
                                         {.pictures = {.mean = {1, 2, 3}, .scale = {2}}});
  const PictureInput input(Model::from_memory(model.to_memory()));
  const std::array<std::uint8_t, 8> rows{10, 20, 30, 99, 40, 50, 60, 99};
  const Tensor from_rgb = input.from_pixels({rows.data(), 1, 2, ColorMode::kRgb, 4});
  CHECK(from_rgb.shape() == Shape{1, 3, 2, 1});
  CHECK(floats_of(from_rgb) == Floats{58, 118, 36, 96, 14, 74});
  CHECK(floats_of(input.from_pixels({rows.data(), 1, 2, ColorMode::kBgr, 4})) == Floats{18, 78, 36, 96, 54, 114});
  CHECK(floats_of(input.from_pixels({rows.data(), 1, 2, ColorMode::kGray})) == Floats{18, 38, 16, 36, 14, 34});
  CHECK_THAT(error_of([&] { input.from_pixels({rows.data(), 1, 2, ColorMode::kRgb, 2}); }), mentions("lie 2 apart"));
  CHECK_THAT(error_of([&] { input.from_pixels({}); }), mentions("<pixels>"));
  CHECK_THAT(error_of([&] { PictureInput(model, "other"); }), mentions("'data'"));
}

}  // namespace
}  // namespace netc::test
