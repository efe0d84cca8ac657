#include "caffe/companions.h"
#include "nets.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

const std::string kOnePixel = input("x", {1, 1, 1, 1});
const Tensor kTwo({1, 1, 1, 1}, {2});

std::string convolution(std::string_view more) {
  return kOnePixel + layer("c", "Convolution", {"x"},
                           fmt::format("convolution_param {{ num_output: 1 kernel_size: 1\n{} }}", more));
}

const std::string kWeights = stored_layer("c", {Tensor({1, 1, 1, 1}, {3}), Tensor({1}, {1})});

TEST_CASE("a prototxt reads the same however it was saved") {
  const std::string clean = "# A comment with a { in it.\n" + convolution("");
  const auto with_line_end = [&](std::string_view end) {
    std::string text;
    for (const char letter : clean) letter == '\n' ? text += end : text += letter;
    return text;
  };
  for (const std::string& text : {"\xEF\xBB\xBF" + clean, with_line_end("\r\n"), with_line_end("\r"),
                                  with_line_end("\r") + "\n", "\n\n\t" + clean + "# No end"}) {
    CHECK(NetFiles{text, kWeights}.run({kTwo})[0].values()[0] == 7);
  }
}

TEST_CASE("files open from a folder with any name") {
  const ScratchFolder folder;
  const auto path = folder.write("模型 一/net.prototxt", convolution(""));
  CHECK_THAT(error_of([&] { import_model({path}); }), mentions("模型 一/net.prototxt:2: layer 'c'"));
}

TEST_CASE("each generation of prototxt takes each generation of caffemodel") {
  const std::string head = "input: 'x' input_dim: [1, 1, 1, 1]\n";
  const std::string v0 = head +
                         "layers { layer { name: 'pad' type: 'padding' pad: 1 } bottom: 'x' top: 'padded' }"
                         "layers { layer { name: 'c' type: 'conv' num_output: 1 kernelsize: 3 biasterm: false } "
                         "bottom: 'padded' top: 'c' }"
                         "layers { layer { name: 'r' type: 'relu' } bottom: 'c' top: 'c' }";
  const std::string block = "convolution_param { num_output: 1 kernel_size: 3 pad: 1 bias_term: false }";
  const std::string v1 = head + "layers { name: 'c' type: CONVOLUTION bottom: 'x' top: 'c' blobs_lr: 1 " + block + " }";
  const std::string mixed = v1 + layer("d", "Dropout", {"c"}) + "layers { type: ABSVAL bottom: 'd' top: 'd' }";
  const std::string blob = stored_blob(ramp({1, 1, 3, 3}));
  for (const std::string& text : {v0, v1, mixed, head + layer("c", "Convolution", {"x"}, block)}) {
    for (const std::string& model :
         {block_field(2, block_field(1, block_field(1, "c") + block_field(50, blob))),
          block_field(2, block_field(4, "c") + block_field(6, blob)), stored_layer("c", {ramp({1, 1, 3, 3})})}) {
      CHECK(values_of(NetFiles{text, model}.run({kTwo})[0]) == std::vector{8.0F});
    }
  }
}

TEST_CASE("a fork's V1 type does not stop the parse") {
  NetFiles net{
      kOnePixel +
      "layers { name: 'u' type: UNPOOLING bottom: 'x' top: 'u' }\nlayers { type: CROP bottom: ['x', 'x'] top: 'y' }"};
  CHECK_THAT(net.error(), mentions(":2: layer 'u'") && mentions("'UNPOOLING'"));
  net.options.outputs = {"y"};
  CHECK(net.import().graph.layers.back().type == "Crop");
}

TEST_CASE("a caffemodel alone describes its net, unless forks disagree on its fields") {
  const auto connected = [](const char* type) {
    return block_field(2, type) + block_field(3, "x") + block_field(4, "y");
  };
  const std::string head =
      block_field(3, "x") + varint_field(4, 1) + varint_field(4, 1) + varint_field(4, 1) + varint_field(4, 1);
  const std::string product = stored_layer("ip", {Tensor({1, 1}, {3}), Tensor({1}, {1})},
                                           connected("InnerProduct") + block_field(117, varint_field(1, 1)));
  CHECK(NetFiles{"", head + product}.run({kTwo})[0].values()[0] == 7);

  const std::string training_data = block_field(2, "Data") + block_field(4, "x") + block_field(8, varint_field(1, 0));
  NetFiles trained{"", stored_layer("lmdb", {}, training_data) + product};
  CHECK_THAT(trained.error(), mentions("layer 'lmdb'") && mentions("--input-shape x="));
  trained.options.input_shapes["x"] = kTwo.shape();
  CHECK(trained.run({kTwo})[0].values()[0] == 7);

  const std::string floor_or_ceiling = block_field(121, varint_field(2, 1) + varint_field(13, 1));
  CHECK_THAT((NetFiles{"", head + stored_layer("p", {}, connected("Pooling") + floor_or_ceiling)}.error()),
             mentions("prototxt"));
  CHECK_THAT((NetFiles{"", head + stored_layer("u", {}, connected("Upsample"))}.error()), mentions("prototxt"));
}

TEST_CASE("an unknown field stops the import only if it could change the result") {
  CHECK_THAT((NetFiles{convolution("strid: 2"), kWeights}.error()),
             mentions(":3: layer 'c'") && mentions("'strid'") && mentions("'stride'"));
  CHECK_THAT(NetFiles{kOnePixel + layer("y", "ReLU", {"x"}, "relu_parm { }")}.error(), mentions("'relu_param'"));
  CHECK_THAT(NetFiles{kOnePixel + layer("y", "ReLU", {"x"}, "exclude { phas: TRAIN }")}.error(), mentions("'phase'"));
  CHECK_THAT(NetFiles{kOnePixel + "layr { }"}.error(), mentions(":2:") && mentions("'layer'"));
  for (const char* harmless :
       {"weight_filler { alpha: 1 }", "} param { their_mult: 2", "} pooling_param { their_mode: ODD",
        "cudnn_math_override: 0", "engine: FAST", "bias_filler { a: 1, b { c: [1, 2] }; }",
        "} smooth_l1_loss_param { sigma: 3", "} forward_type: FLOAT16 param {",
        "} } layer { type: 'Theirs' theirs { a: [1, 2] } include { phase: TRAIN"}) {
    CHECK(NetFiles{"default_forward_type: FLOAT16\n" + convolution(harmless), kWeights}.run({kTwo})[0].values()[0] ==
          7);
  }
}

TEST_CASE("a misspelt mean or scale in a data layer is refused, since pictures would lose it") {
  const auto fed = [](const std::string& fields) {
    return NetFiles{
        layer("x", "MemoryData", {}, "memory_data_param { batch_size: 1 channels: 1 height: 1 width: 1 }" + fields)};
  };
  CHECK_THAT(fed("transform_param { mean_vlue: 104 }").error(), mentions("'mean_value'"));
  CHECK_THAT(fed("transform_param { sacle: 0.5 }").error(), mentions("'scale'"));
  CHECK_THAT(fed("transform_parm { scale: 0.5 }").error(), mentions("'transform_param'"));
  CHECK(fed("transform_param { distort_param { hue_prob: 0.5 } }").check().errors.empty());
}

TEST_CASE("a fork's own value of an enum is an unknown field") {
  NetFiles net{input("x", {1, 1, 2, 2}) + layer("y", "ReLU", {"x"}) +
               layer("z", "Pooling", {"y"}, "pooling_param: { kernel_size: 2\n pool: SUM, stride: 1 }")};
  CHECK_THAT(net.error(), mentions(":4: layer 'z'") && mentions("no pool 'SUM'") && mentions("MAX, AVE"));
  net.options.outputs = {"y"};
  CHECK(net.import().graph.nodes.size() == 1);
  CHECK_THAT(NetFiles{kOnePixel + layer("y", "ReLU", {"x"}, "include: [{ phase: TRAIN }, { phase: VAL }]")}.error(),
             mentions("no phase 'VAL'"));
}

TEST_CASE("a syntax error names its line") {
  CHECK_THAT(NetFiles{convolution("stride: two")}.error(), mentions("net.prototxt:3:") && mentions("two"));
  CHECK_THAT(NetFiles{convolution("engine: 99\n\n")}.error(), mentions("net.prototxt:3:") && mentions("99"));
  CHECK_THAT(NetFiles{kOnePixel + "layer {\n name: 'open'\n"}.error(),
             mentions("net.prototxt:2:") && mentions("never closed"));
  CHECK_THAT(NetFiles{kOnePixel + "\n}"}.error(), mentions("net.prototxt:3:") && mentions("never opened"));
}

TEST_CASE("a wrong kind of file is told for what it is") {
  const std::string net = convolution("");
  CHECK_THAT(NetFiles{"\n<!DOCTYPE html>"}.error(), mentions("net.prototxt") && mentions("HTML"));
  CHECK_THAT(NetFiles{" \n"}.error(), mentions("empty"));
  CHECK_THAT(NetFiles{"base_lr: 0.1 net: 'train.prototxt'"}.error(), mentions("solver"));
  CHECK_THAT(NetFiles{std::string("\xFF\xFEl\0a\0", 6)}.error(), mentions("UTF-16"));
  CHECK_THAT((NetFiles{kWeights, net}.error()), mentions("net.prototxt: it is a caffemodel"));
  CHECK_THAT((NetFiles{net, net}.error()), mentions("net.caffemodel: it is a prototxt"));
  CHECK_THAT((NetFiles{net, "version https://git-lfs.github.com/spec/v1\n"}.error()), mentions("LFS"));
  CHECK_THAT((NetFiles{net, stored_blob(kTwo)}.error()), mentions("mean file"));
  for (std::size_t size = 1; size < kWeights.size(); ++size)
    CHECK_THAT((NetFiles{net, kWeights.substr(0, size)}.error()), mentions("net.caffemodel"));

  const ScratchFolder folder;
  CHECK_THAT(error_of([&] { import_model({folder.write("a", net), folder / "misspelt"}); }), mentions("misspelt"));
  CHECK(recognize_file(folder / "a").kind == FileKind::kNet);
  CHECK(recognize_file(folder.write("b", kWeights)).kind == FileKind::kWeights);
  CHECK(recognize_file(folder.write("c", "net_param { layer { } }")).kind == FileKind::kSolver);
  CHECK(recognize_file(folder.write("d", "item { label: 1 }")).kind == FileKind::kLabelMap);
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST_CASE("what is past a limit is refused") {
  CHECK_THAT(NetFiles{kOnePixel + repeated("a {", 20000)}.error(), mentions("32 levels"));
  CHECK_THAT(NetFiles{kOnePixel + "debug: " + std::string(1'000'000, '[')}.error(),
             mentions(":2: a list starts within"));
  CHECK_THAT(NetFiles{repeated("layer {}", 100001)}.error(), mentions("100000 layers"));
  CHECK_THAT(NetFiles{input("x", Shape(33, 1))}.error(), mentions("33 axes"));
  CHECK_THAT(NetFiles{input("x", Shape(3, 2000000000))}.error(), mentions("input 'x'") && mentions("limit"));

  const ScratchFolder folder;
  const ModelFiles files{folder.write("net.prototxt", convolution("")), folder.write("net.caffemodel", kWeights)};
  std::filesystem::resize_file(files.weights, std::uintmax_t{1} << 31);
  CHECK_THAT(error_of([&] { import_model(files); }), mentions("2 GB"));
  // Far more than could be copied.
  std::filesystem::resize_file(files.weights, std::uintmax_t{1} << 39);
  CHECK_THAT(importer_of(files)->check(files, {}).errors.at(0).cause.spell(as_flag), mentions("2 GB"));

  const auto labels = folder.write("labels", "item { label: 1 name: 'cat' }");
  std::filesystem::resize_file(labels, std::uintmax_t{1} << 32);
  CHECK_THAT(error_of([&] { caffe::read_label_map(labels); }), mentions("labels: it is past the limit"));

  NetFiles forked{kOnePixel};
  for (const char* block : {"message A {", "message A { }"}) {
    forked.options.proto = folder.write("fork.proto", repeated(block, 100'000));
    CHECK_THAT(forked.error(), mentions("fork.proto: it is past the limit"));
  }
}

TEST_CASE("a layer's parameters are kept as JSON, and a fork's schema adds its own") {
  CHECK(
      NetFiles{convolution("weight_filler { std: 0.1 } engine: CAFFE"), kWeights}.import().graph.layers[1].parameters ==
      R"({"convolution_param":{"num_output":1,"kernel_size":[1],"weight_filler":{"std":0.1},"engine":"CAFFE"}})");

  const ScratchFolder folder;
  NetFiles net{kOnePixel + layer("y", "Warp", {"x"}, "warp_param { amount: 3 }") + layer("z", "ReLU", {"x"})};
  net.weights = WeightsMode::kShapeOnly;
  net.options.proto = folder.write("fork.proto", R"(
      message NetParameter { repeated LayerParameter layer = 100; }
      message LayerParameter { optional WarpParameter warp_param = 150; }
      message WarpParameter { optional int32 amount = 1; })");
  const Import shown = net.import();
  CHECK(shown.graph.layers[1].parameters == R"({"warp_param":{"amount":3}})");
  CHECK(names_of(shown.graph.outputs) == std::vector<std::string>{"z"});
  CHECK_THAT(shown.notes.at(0).message(as_flag), mentions("'Warp'"));
  net.weights = WeightsMode::kValues;
  net.options.random_weights = true;
  CHECK_THAT(net.error(), mentions("'Warp'"));
  net.options.proto = folder.write("broken.proto", "\nmessage {");
  CHECK_THAT(net.error(), mentions("broken.proto:2:"));
}

}  // namespace
}  // namespace netc::test
