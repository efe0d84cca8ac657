#include "apps/colour_net.h"
#include "apps/small_net.h"
#include "data/npy.h"
#include "image/canvas.h"

namespace netc::test {
namespace {

using Values = std::vector<float>;

std::string copy_net(const Shape& shape) { return input("data", shape) + layer("out", "Dropout", {"data"}); }

Json first_output(const Workspace& here, const std::string& arguments) {
  return here.succeed("netrun --json " + arguments).json()["outputs"][0];
}

Rgb pixel_of(const Picture& picture, Index x, Index y) {
  return {picture.at(x, y)[0], picture.at(x, y)[1], picture.at(x, y)[2]};
}

TEST_CASE("a converted model keeps its preprocessing and labels, and options replace them") {
  const Workspace here;
  write_colour_net(here);
  write_npy(here / "mean.npy", Tensor({3}, {1, 0, 0}));
  here.succeed(
      "netc convert colour.prototxt --output-blob=mean --color=rgb --mean=mean.npy --scale=1/2 --labels=labels.txt");
  std::filesystem::remove(here / "mean.npy");
  std::filesystem::remove(here / "labels.txt");
  CHECK(output_of(here, "blue.png", "mean") == Values{0, 1, 2});
  CHECK(output_of(here, "blue.png --color=bgr --mean=0", "mean") == Values{2, 1, 0.5});
  const Outcome outcome = here.succeed("netrun blue.png --top=1");
  CHECK_THAT(outcome.err, mentions("blue.png (8x6): stretched to 4x4, RGB, mean 1,0,0, scale 0.5"));
  CHECK_THAT(outcome.out, mentions("2.0000      2  deep red") && !mentions("green"));
  CHECK(first_output(here, "blue.png")["top"][0][0] == Json{{"index", 2}, {"score", 2}, {"name", "deep red"}});
  here.succeed("netc convert colour.netc --scale=1 -o again.netc");
  CHECK(output_of(here, "again.netc blue.png", "mean") == Values{0, 2, 4});
}

TEST_CASE("transform_param gives the defaults, and its mean file is found beside the prototxt or asked for") {
  const Workspace here;
  here.write("grey.png", encode_png(picture_of({4, 1}, {10, 20, 30, 40})));
  const auto write_net = [&](std::string_view transform) {
    here.write("nets/net.prototxt", layer("data", "Data", {}, transform) + layer("out", "Dropout", {"data"}));
  };
  const std::string model = "nets/net.prototxt --input-shape data=1,1,1,2 ";
  write_net("transform_param { mean_value: 5 scale: 2 }");
  CHECK(output_of(here, model + "grey.png") == Values{20, 60});
  CHECK(output_of(here, model + "grey.png --scale=1") == Values{10, 30});
  CHECK(output_of(here, "nets/net.prototxt grey.png") == Values{10, 30, 50, 70});
  write_net("data_param { scale: 2 crop_size: 2 }");
  CHECK(output_of(here, model + "grey.png") == Values{40, 60});

  write_net("transform_param { mean_file: '/home/author/mean.binaryproto' crop_size: 2 }");
  const std::string convert = "netc convert --batch nets --output-dir . --input-shape data=1,1,1,2";
  here.succeed(convert);
  CHECK_THAT(here.refuse("netrun net.netc grey.png"), mentions("/home/author/mean.binaryproto") && mentions("--mean"));
  here.write("nets/mean.binaryproto", stored_blob(ramp({1, 1, 1, 8})));
  CHECK_THAT(here.succeed(convert).out, mentions("1 converted"));
  CHECK_THAT(here.succeed(convert).out, mentions("1 unchanged"));
  // As in Caffe, the picture first gets the mean's size, in which its centre is 22.5 and 27.5.
  CHECK(output_of(here, "net.netc grey.png") == Values{23 - 3, 28 - 4});
}

TEST_CASE("a data layer's crop_size is the size of its input") {
  const Workspace here;
  const std::string copy = layer("out", "Dropout", {"data"});
  here.write("grey.png", encode_png(picture_of({4, 4}, {0, 0, 0, 0, 0, 50, 60, 0, 0, 70, 80, 0, 0, 0, 0, 0})));
  here.write("mean.binaryproto", stored_blob(ramp({1, 1, 4, 4})));
  here.write("net.prototxt", layer("data", "Data", {},
                                   "transform_param { crop_size: 2 mean_file: 'mean.binaryproto' force_gray: true }") +
                                 copy);
  here.succeed("netc convert net.prototxt");
  CHECK(output_of(here, "net.prototxt grey.png") == Values{50 - 5, 60 - 6, 70 - 9, 80 - 10});
  CHECK(output_of(here, "net.netc grey.png") == Values{50 - 5, 60 - 6, 70 - 9, 80 - 10});
  here.write(
      "net.prototxt",
      layer("data", "ImageData", {}, "transform_param { crop_size: 2 } image_data_param { is_color: false }") + copy);
  CHECK(output_of(here, "net.prototxt grey.png") == Values{50, 60, 70, 80});
}

TEST_CASE("a recurrent net gives the same however often it is timed, and for each picture of a folder") {
  const Workspace here;
  const std::string ones = "dummy_data_param { shape { dim: [1, 1] } data_filler { value: 1 } }";
  here.write("net.prototxt", input("data", {1, 1, 2, 2}) + layer("markers", "DummyData", {}, ones) +
                                 layer("out", "LSTM", {"data", "markers"}, "recurrent_param { num_output: 2 }"));
  for (const char* name : {"in/a.png", "in/b.png"}) here.write(name, encode_png(plain_picture({2, 2}, {1})));
  const std::string net = "net.prototxt --random-weights --threads=1 ";
  CHECK(output_of(here, net + "in/a.png --warmup=2 --repeat=3 --verify") == output_of(here, net + "in/a.png"));
  const Json results = here.succeed("netrun --json --batch=1 " + net + "in").json()["results"];
  CHECK(results[0]["outputs"] == results[1]["outputs"]);
}

TEST_CASE("labels are the same however their file was saved, and a wrong count is refused") {
  const Workspace here;
  write_colour_net(here);
  const std::string arguments = "colour.prototxt red.png --labels=labels.txt";
  const Json clean = first_output(here, arguments);
  CHECK(clean["top"][0][0]["name"] == "deep red");
  for (const char* text :
       {"\xEF\xBB\xBF"
        "blue\r\ngreen\r\ndeep red\r\n\r\n\r\n",
        "blue \r\rgreen\r\tdeep red",
        "item { name: 'b' label: 0 display_name: 'blue' } # Note.\nitem { label: 2 name: 'deep red' }"
        "item { label: 1, name: \"green\" }"}) {
    here.write("labels.txt", text);
    CHECK(first_output(here, arguments) == clean);
  }
  here.write("labels.txt", "item\ngreen\n");
  CHECK_THAT(here.refuse("netc convert colour.prototxt --labels=labels.txt"),
             mentions("2 classes") && mentions("'prob' has 3"));
  here.write("labels.txt", std::string("\xFF\xFE"
                                       "a\0\n\0",
                                       6));
  CHECK_THAT(here.refuse("netrun " + arguments), mentions("UTF-16"));
}

TEST_CASE("a detector's boxes are in the picture's pixels, and are drawn there") {
  const Workspace here;
  const auto constant = [](std::string_view name, int size, float value) {
    return layer(
        name, "DummyData", {},
        fmt::format("dummy_data_param {{ shape {{ dim: [1, {}] }} data_filler {{ value: {} }} }}", size, value));
  };
  // One box: the middle half of the input.
  here.write("net.prototxt", input("data", {1, 3, 8, 8}) + averaging_layer() + constant("offsets", 4, 0) +
                                 constant("scores", 2, 0.75F) +
                                 layer("priors", "PriorBox", {"mean", "data"}, "prior_box_param { min_size: 4 }") +
                                 layer("out", "DetectionOutput", {"offsets", "scores", "priors"},
                                       "detection_output_param { num_classes: 2 }"));
  here.write("wide.png", encode_png(plain_picture({400, 200}, {0})));
  const std::string labels = GENERATE("background\ncat\n", "cat\n");
  here.write("labels.txt", labels);
  const std::string arguments = "net.prototxt wide.png --labels=labels.txt ";
  CHECK(first_output(here, arguments)["detections"] ==
        Json::parse(R"([{"image": 0, "label": 1, "name": "cat", "score": 0.75, "box": [100, 50, 300, 150]}])"));
  CHECK_THAT(here.succeed("netrun --resize=crop --draw=boxes.png " + arguments).out,
             mentions("cat    0.7500   150   50    250     150"));
  const Picture drawn = read_picture(here / "boxes.png");
  CHECK(pixel_of(drawn, 150, 100) == class_color(0));
  CHECK(pixel_of(drawn, 149, 100) == Rgb{});
  CHECK(pixel_of(drawn, 200, 100) == Rgb{});
  CHECK_THAT(here.succeed("netrun --threshold=0.8 " + arguments).out, mentions("no detections") && mentions("0.75"));
}

TEST_CASE("the option --draw shows a net's picture, or its classes over the input") {
  const Workspace here;
  const Picture noise = noise_picture({5, 4}, 3, 1);
  here.write("noise.png", encode_png(noise));
  here.write("copy.prototxt", copy_net({1, 3, 2, 2}));
  here.succeed("netrun copy.prototxt noise.png --resize=none --mean=104,117,123 --scale=0.017 --draw=copy.png");
  CHECK(read_picture(here / "copy.png").bytes == noise.bytes);
  CHECK_THAT(here.refuse("netrun copy.prototxt noise.png --draw=noise.png"), mentions("overwrite"));

  Picture halves = plain_picture({300, 300}, {0, 0, 100});  // Class 0 above, and class 1 below.
  for (Index i = 0; i < Index{300} * 150; ++i) halves.at(i, 150)[1] = 200;
  here.write("halves.png", encode_png(halves));
  const std::string last =
      GENERATE(layer("out", "Softmax", {"data"}), layer("out", "ArgMax", {"data"}, "argmax_param { axis: 1 }"));
  here.write("segment.prototxt", input("data", {1, 3, 2, 2}) + last);
  here.succeed("netrun segment.prototxt halves.png --draw=segments.png");
  const Picture drawn = read_picture(here / "segments.png");
  CHECK(pixel_of(drawn, 200, 149) == Rgb{0, 0, 100});
  CHECK(pixel_of(drawn, 200, 150)[0] == class_color(0)[0] / 2);
}

TEST_CASE("options for pictures are refused where they would do nothing, or make no sense") {
  const Workspace here;
  write_colour_net(here);
  write_npy(here / "x.npy", ramp({1, 3, 4, 4}));
  for (const std::string arguments :
       {"x.npy --mean=1", "x.npy --trace=t --profile-csv=./t", "x.npy --draw=x.png", "red.png --draw=x.jpg",
        "red.png --mean=1,2", "red.png --scale=0", "red.png --scale=1/0", "red.png --resume", "red.png --batch=2",
        ". --output-dir=out", "--video=4x4", "--video=4 --pix-fmt=gray", "-"}) {
    here.refuse("netrun colour.prototxt " + arguments, 2);
  }
  CHECK_THAT(here.refuse("netc convert colour.prototxt --color=gray"), mentions("3 channels"));
  CHECK_THAT(here.refuse("netrun colour.prototxt red.png --mean=labels.txt"),
             mentions("labels.txt: ") && mentions(".binaryproto"));
}

TEST_CASE("a .npy file may lack the batch axis or have its channels last") {
  const Workspace here;
  here.write("net.prototxt", copy_net({1, 3, 1, 2}));
  write_npy(here / "chw.npy", ramp({3, 1, 2}));
  write_npy(here / "hwc.npy", ramp({1, 2, 3}));
  write_npy(here / "nhwc.npy", ramp({2, 1, 2, 3}));
  here.write("hwc.bin", raw_floats({0, 1, 2, 3, 4, 5}));
  CHECK(first_output(here, "net.prototxt chw.npy")["shape"] == Shape{1, 3, 1, 2});
  CHECK(output_of(here, "net.prototxt hwc.npy --layout=nhwc") == Values{0, 3, 1, 4, 2, 5});
  CHECK(output_of(here, "net.prototxt hwc.bin --layout=nhwc") == Values{0, 3, 1, 4, 2, 5});
  CHECK(output_of(here, "net.prototxt nhwc.npy --layout=nhwc") == Values{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11});
  CHECK_THAT(here.refuse("netrun net.prototxt hwc.npy"), mentions("add --layout=nhwc"));
  CHECK(first_output(here, "net.prototxt hwc.npy --layout=nchw")["shape"] == Shape{1, 1, 2, 3});

  here.write("conv.prototxt",
             input("data", {1, 3, 4, 4}) +
                 layer("out", "Convolution", {"data"}, "convolution_param { num_output: 1 kernel_size: 1 }"));
  CHECK_THAT(here.refuse("netrun conv.prototxt --random-weights hwc.npy"), mentions("add --layout=nhwc"));
  CHECK_THAT(here.refuse("netrun conv.prototxt --random-weights chw.npy --layout=nhwc"),
             mentions("leave out --layout"));
  here.write("grey.prototxt", copy_net({1, 1, 4, 4}));
  write_npy(here / "hw.npy", ramp({2, 5}));
  CHECK(first_output(here, "grey.prototxt hw.npy")["shape"] == Shape{1, 1, 2, 5});
}

TEST_CASE("a video gives a line for each frame, or for each clip") {
  const Workspace here;
  write_colour_net(here);
  const std::string frames =
      "printf '\\1\\2\\4\\4\\1\\2' | netrun colour.prototxt --video=1x1 --labels=labels.txt --top=1 ";
  CHECK(here.succeed(frames + "--pix-fmt=rgb24").out == "frame 0: blue (0.8438)\nframe 1: deep red (0.8438)\n");
  CHECK(here.succeed(frames + "--pix-fmt=bgr24 --json").json()["results"][1]["outputs"]["prob"]["top"][0]["name"] ==
        "blue");
  here.succeed(frames + "--pix-fmt=rgb24 --results=out.jsonl");
  CHECK_THAT(here.refuse(frames + "--pix-fmt=rgb24 --results=out.jsonl"), mentions("--overwrite"));
  here.succeed(frames + "--pix-fmt=rgb24 --results=out.jsonl --overwrite");
  CHECK(std::ranges::count(here.read("out.jsonl"), '\n') == 2);

  here.write("clips.prototxt", copy_net({1, 3, 2, 1, 2}));
  const std::string clips = " | netrun clips.prototxt --video=1x1 --pix-fmt=rgb24 --color=rgb --json";
  const Outcome outcome = here.succeed("printf abcdefghijklmno" + clips);
  CHECK_THAT(outcome.err, mentions("1 frame at the end"));
  CHECK(outcome.json()["results"][1]["frame"] == 2);
  CHECK(outcome.json()["results"][1]["outputs"]["out"]["values"] ==
        Values{'g', 'g', 'j', 'j', 'h', 'h', 'k', 'k', 'i', 'i', 'l', 'l'});
  const Outcome cut = here.run("printf abcdefg" + clips);
  CHECK(cut.status == 1);
  CHECK(cut.json()["results"].size() == 1);
  CHECK_THAT(cut.json()["error"].get<std::string>(), mentions("into a frame"));
  CHECK_THAT(here.refuse("netrun clips.prototxt red.png"), mentions("--video"));
}

// Never write this file again: it stands for those that users hold. It is the colour net, converted with --color=rgb
// --resize=crop --scale=1,2,4 --output-blob=mean, its labels, and a mean of 3 x 4 x 4 that counts from 0 to 47.
TEST_CASE("a version 2 file still opens, and takes a picture as it did") {
  const Workspace here;
  const std::string stored = contents_of(project_file("tests/format/version_2.netc"));
  here.write("stored.netc", stored);
  here.write("grey.png", encode_png(plain_picture({8, 6}, {50})));
  CHECK(output_of(here, "grey.png", "mean") == Values{42.5, 53, 42});
  const Outcome outcome = here.succeed("netrun grey.png --top=1");
  CHECK_THAT(outcome.err, mentions("cropped to 4x4, RGB"));
  CHECK_THAT(outcome.out, mentions("green"));

  write_colour_net(here);
  here.succeed("netc convert colour.prototxt");
  CHECK(stored[16] == 2);
  CHECK(here.read("colour.netc")[16] == 1);
}

TEST_CASE("the demo's picture is read as its digit") {
  const Workspace here;
  const std::string models = project_file("models");
  const std::string arguments =
      fmt::format("'{0}/digits.prototxt' '{0}/digit.png' --scale=16/255 --labels='{0}/digits.txt'", models);
  CHECK(first_output(here, arguments)["top"][0][0]["name"] == "three");
}

}  // namespace
}  // namespace netc::test
