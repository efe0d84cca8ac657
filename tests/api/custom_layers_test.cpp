#include "api/nets.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

std::vector<Shape> same_shapes(std::span<const Shape> bottoms) { return {bottoms.begin(), bottoms.end()}; }

CustomLayer adding(float amount) {
  return {same_shapes, [amount](std::span<const Tensor> bottoms, std::span<Tensor> tops) {
            for (Index i = 0; i < tops[0].size(); ++i) tops[0].writable()[i] += bottoms[0].data()[i] + amount;
          }};
}

// The sums, with a layer "own" after them, and then a doubling.
Model model_with(std::string_view layer, const std::string& type, CustomLayerType make) {
  ModelOptions options = sums_weights();
  options.custom_layers[type] = std::move(make);
  return Model::from_memory(
      std::string(kSumsNet) + R"(layer { name: "own" bottom: "out" top: "own" )" + std::string(layer) +
          R"(} layer { name: "twice" type: "Power" bottom: "own" top: "twice" power_param { scale: 2 } })",
      options);
}

Model model_with(const CustomLayer& layer) {
  return model_with(R"(type: "Own")", "Own", [layer](const LayerDefinition&) { return layer; });
}

Device any_device() { return GENERATE(Device::kCpu, Device::kReference, Device::kOpenCl); }

TEST_CASE("a custom layer gets its fields and blobs from the prototxt", "[api]") {
  LayerDefinition seen;
  model_with(R"(type: "Shift" shift_param { by: -1.5e1 axis: [1, 2] axis: 3 fast: true mode: WRAP
                                            inner: < note: "a\"b" 'c' > }
                blobs { shape { dim: 2 } data: 3 data: 4 })",
             "Shift", [&](const LayerDefinition& layer) {
               seen = layer;
               return adding(0);
             });
  CHECK(seen.name == "own");
  CHECK(seen.type == "Shift");
  CHECK(seen.tops == 1);
  CHECK(seen.number("shift_param.by") == -15);
  CHECK(seen.number("shift_param.fast") == 1);
  CHECK(seen.number("shift_param.absent", 7) == 7);
  CHECK(seen.fields.at("shift_param.axis") == std::vector<std::string>{"1", "2", "3"});
  CHECK(seen.text("shift_param.inner.note") == "a\"bc");
  CHECK_THAT(error_of([&] { seen.number("shift_param.mode"); }), mentions("'WRAP'"));
  CHECK(floats_of(seen.blobs.at(0)) == Floats{3, 4});
}

TEST_CASE("custom and Python layers run on every device, at any size", "[api]") {
  const std::string type = GENERATE("tools.Add", "Add", "Python");
  const Session session(
      model_with(R"(type: "Python" python_param { module: "tools" layer: "Add" param_str: "10" })", type,
                 [](const LayerDefinition& layer) { return adding(float(layer.number("python_param.param_str"))); }),
      {.device = any_device()});
  INFO(session.device());
  for (int run = 0; run < 2; ++run) CHECK(run_sums(session) == Floats{24, 30, 20});
  CHECK(floats_of(session.run({Tensor({2, 2}, {1, 0, 0, 1})})[0]) == Floats{22, 20, 22, 20, 22, 20});
  CHECK(std::ranges::count(session.profile({Tensor({1, 2}, {1, 0})}), "own", &LayerTime::name) == 1);
}

TEST_CASE("a custom layer sees images in Caffe's order, and may have several bottoms and tops", "[api]") {
  CustomLayer swap{[](std::span<const Shape> bottoms) {
                     return std::vector<Shape>{bottoms[1], {element_count(bottoms[0])}};
                   },
                   [](std::span<const Tensor> bottoms, std::span<Tensor> tops) {
                     std::ranges::copy(bottoms[1].values(), tops[0].writable().begin());
                     tops[1] = bottoms[0].reshaped(tops[1].shape());
                   }};
  const Model model = Model::from_memory(R"(input: "data" input_shape { dim: 1 dim: 1 dim: 1 dim: 2 }
      layer { name: "conv" type: "Convolution" bottom: "data" top: "conv"
              convolution_param { num_output: 2 kernel_size: 1 bias_term: false } }
      layer { name: "swap" type: "Swap" bottom: "conv" bottom: "data" top: "a" top: "b" })",
                                         {.blobs = {{"conv", {Tensor({2, 1, 1, 1}, {1, 10})}}},
                                          .custom_layers = {{"Swap", [&](const LayerDefinition&) { return swap; }}}});
  const std::vector<Tensor> tops = Session(model, {.device = any_device()}).run({Tensor({1, 1, 1, 2}, {3, 4})});
  CHECK(floats_of(tops.at(0)) == Floats{3, 4});
  CHECK(floats_of(tops.at(1)) == Floats{3, 4, 30, 40});
}

TEST_CASE("a custom type comes before a built-in one", "[api]") {
  const Model model = model_with(R"(type: "TanH")", "TanH", [](const LayerDefinition&) { return adding(1); });
  CHECK(run_sums(Session(model)) == Floats{6, 12, 2});
}

TEST_CASE("what a custom layer throws reaches the caller, and the session goes on", "[api]") {
  std::function<void()> trouble;
  const Session session(model_with({same_shapes,
                                    [&](std::span<const Tensor> bottoms, std::span<Tensor> tops) {
                                      trouble();
                                      adding(0).forward(bottoms, tops);
                                    }}),
                        {.device = any_device()});
  trouble = [] { throw std::out_of_range("mine"); };
  CHECK_THROWS_AS(run_sums(session), std::out_of_range);
  trouble = [] { throw Error(ErrorKind::kInput, "too dark"); };
  CHECK_THAT(error_of([&] { run_sums(session); }), mentions("layer 'own': too dark"));
  trouble = [] {};
  CHECK(run_sums(session) == Floats{4, 10, 0});

  const auto refusing = [](const LayerDefinition&) -> CustomLayer { throw std::out_of_range("mine"); };
  CHECK_THROWS_AS(model_with(R"(type: "Own")", "Own", refusing), std::out_of_range);
}

TEST_CASE("a custom layer that breaks its contract is refused by name", "[api]") {
  const auto giving = [](const std::vector<Shape>& shapes) {
    return CustomLayer{[shapes](std::span<const Shape>) { return shapes; }, adding(0).forward};
  };
  CHECK_THAT(error_of([] { model_with({same_shapes}); }), mentions("layer 'own': its custom type lacks"));
  CHECK_THAT(error_of([&] { model_with(giving({})); }), mentions("layer 'own': it has 1 tops"));
  CHECK_THAT(error_of([&] { model_with(giving({{-1}})); }), mentions("layer 'own': the shape -1"));
  const Session session(
      model_with({same_shapes, [](std::span<const Tensor>, std::span<Tensor> tops) { tops[0] = Tensor({1}, {7}); }}));
  CHECK_THAT(error_of([&] { run_sums(session); }), mentions("layer 'own': its forward function gives 1"));
}

TEST_CASE("a custom layer is neither saved nor exported, but what comes before it is", "[api]") {
  const ScratchFolder here;
  const Model model = model_with(adding(1));
  CHECK_THAT(error_of([&] { model.save(here / "own.netc"); }), mentions("layer 'own': it is a custom layer"));
  CHECK_THAT(error_of([&] { model.export_onnx(here / "own.onnx"); }), mentions("layer 'own': it is a custom layer"));
  CHECK(std::filesystem::is_empty(here.path()));
  ModelOptions options = model.options();
  options.outputs = {"out"};
  CHECK(run_sums(Session(Model::from_memory(model.reload(options).to_memory()))) == Floats{2, 5, 0});
}

}  // namespace
}  // namespace netc::test
