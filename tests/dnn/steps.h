// It is included twice, with two meanings of `dnn`.
// NOLINTBEGIN(misc-definitions-in-headers)

void faces(Results& results) {
  dnn::Net net;
  CV_Assert(net.empty());
  net = dnn::readNetFromCaffe("detector.prototxt", "detector.caffemodel");
  net.setPreferableBackend(dnn::DNN_BACKEND_OPENCV);
  net.setPreferableTarget(dnn::DNN_TARGET_CPU);
  dnn::Net copy = net;
  copy.setInput(dnn::blobFromImage(photo(), 1, {300, 300}, {104, 177, 123}), "data");
  auto* rows = net.forward("detection_out").ptr<float>();
  results.add(cv::Mat(50, 7, CV_32F, rows));
  std::vector<double> times;
  CV_Assert(net.getPerfProfile(times) > 0 && times.size() == net.getLayerNames().size());
}

void layers(Results& results) {
  dnn::Net net = dnn::readNet("caffe", bytes_of("classifier.caffemodel"), bytes_of("classifier.prototxt"));
  for (const cv::String& name : net.getLayerNames()) {
    const cv::Ptr<dnn::Layer> layer = net.getLayer(net.getLayerId(name));
    results.add({layer->name, layer->type, std::to_string(net.getLayersCount(layer->type))});
    results.add(layer->blobs);
  }
  std::vector<cv::String> types;
  net.getLayerTypes(types);
  results.add(types);
  CV_Assert(net.getLayer(0)->outputNameToIndex("data") == 0 && net.getLayer(0)->outputNameToIndex("im_info") == -1);

  net.setParam(net.getLayerId("conv1"), 1, 3 * net.getParam(net.getLayerId("conv1"), 1));
  net.setInputsNames({"image"});
  net.setInput(dnn::blobFromImage(photo(), 1, {67, 67}, {}, false, false, CV_8U), "image", 0.5, {10, 20, 30});
  results.add(net.forward());
  cv::Mat one;
  net.forward(one, "fc7");
  results.add(one);
  std::vector<std::vector<cv::Mat>> tops;
  net.forward(tops, std::vector<cv::String>{"pool1", "prob"});
  for (const std::vector<cv::Mat>& each : tops) results.add(each);
}

void sizes(Results& results) {
  const dnn::Net net = dnn::readNet("classifier.caffemodel", "classifier.prototxt");
  Shapes bottoms;
  Shapes tops;
  net.getLayerShapes(dnn::MatShape(), 0, bottoms, tops);
  results.add(cv::Mat(tops.at(0)));
  net.getLayerShapes({2, 3, 67, 67}, net.getLayerId("pool1"), bottoms, tops);
  results.add(std::vector<cv::Mat>{cv::Mat(bottoms.at(0)), cv::Mat(tops.at(0))});

  std::vector<int> ids;
  std::vector<Shapes> every_bottom;
  std::vector<Shapes> every_top;
  net.getLayersShapes(dnn::shape(1, 3, 67, 67), ids, every_bottom, every_top);
  for (const int id : ids) results.words.push_back(std::to_string(dnn::total(every_top.at(id).at(0))));
  results.words.push_back(std::to_string(net.getFLOPS(net.getLayerId("conv1"), {1, 3, 67, 67})));
  CV_Assert(net.getFLOPS({1, 3, 67, 67}) > net.getFLOPS(net.getLayerId("conv1"), {1, 3, 67, 67}));

  const std::vector<dnn::Target> targets = dnn::getAvailableTargets(dnn::DNN_BACKEND_OPENCV);
  CV_Assert(std::count(targets.begin(), targets.end(), dnn::DNN_TARGET_CPU) == 1);
}

void colors(Results& results) {
  dnn::Net net = dnn::readNet("colorizer.prototxt", "colorizer.caffemodel");
  cv::Mat centres(std::vector<int>{2, 313, 1, 1}, CV_32F);
  cv::RNG(1).fill(centres, cv::RNG::UNIFORM, -100, 100);
  const cv::Ptr<dnn::Layer> held = net.getLayer(dnn::DictValue("class8_ab"));
  held->blobs.push_back(centres);
  net.getLayer("conv8_313_rh")->blobs.emplace_back(1, 313, CV_32F, cv::Scalar(2.606));
  net.setInput(dnn::blobFromImage(photo().reshape(1), 1, {56, 56}, 128));
  results.add(net.forward());
}

void pyramid(Results& results) {
  dnn::Net net = dnn::readNet("pose.caffemodel", "pose.prototxt");
  for (const int side : {96, 61, 96}) {
    net.setInput(dnn::blobFromImage(photo(), 1.0 / 255, {side, side / 2}));
    std::vector<cv::Mat> outputs;
    net.forward(outputs, std::vector<cv::String>{"concat_stage2", "pool2"});
    results.add(outputs);
  }
}

void edges(Results& results) {
  CV_DNN_REGISTER_LAYER_CLASS(Crop, CentreCrop);
  dnn::Net net = dnn::readNet("edges.prototxt", "edges.caffemodel");
  for (const int side : {48, 31, 48}) {
    net.setInput(dnn::blobFromImage(photo(), 1, {side, 40}, {104, 117, 123}));
    results.add(net.forward());
  }
  dnn::LayerFactory::unregisterLayer("Crop");

  net = dnn::readNetFromCaffe("odd.prototxt", "odd.caffemodel");
  net.setInput(cv::Mat(cv::Matx12f(1, 2)));
  results.add(net.forward());
}

void yolo(Results& results) {
  dnn::Net net = dnn::readNetFromDarknet("net.cfg", "net.weights");
  for (const int id : net.getUnconnectedOutLayers()) results.add({net.getLayerNames()[id - 1], net.getLayer(id)->type});
  net.setInput(dnn::blobFromImage(photo(), 1.0 / 255, {64, 32}));
  std::vector<cv::Mat> heads;
  net.forward(heads, net.getUnconnectedOutLayersNames());
  results.add(heads);

  dnn::DetectionModel model(net);
  model.setInputParams(1.0 / 255, {64, 32}, {}, true);
  std::vector<int> labels;
  std::vector<float> scores;
  std::vector<cv::Rect> boxes;
  model.detect(photo(), labels, scores, boxes, 0.5F, 0.4F);
  results.add(std::vector<cv::Mat>{cv::Mat(labels), cv::Mat(scores), cv::Mat(boxes)});
}

void formats(Results& results) {
  for (const dnn::Net& net :
       {dnn::readNet("pose.onnx"), dnn::readNet("classifier.caffemodel", "classifier.prototxt")}) {
    dnn::ClassificationModel model(net);
    model.setInputSize(67, 67).setInputMean({100, 110, 120});
    const std::pair<int, float> best = model.classify(photo());
    results.add(cv::Mat(cv::Vec2d(best.first, best.second)));
  }
}

void mistakes(Results& results) {
  dnn::Net net = dnn::readNet("classifier.caffemodel", "classifier.prototxt");
  const std::vector<std::function<void()>> calls{[] { dnn::readNetFromCaffe("absent.prototxt"); },
                                                 [] { dnn::readNet("absent.xyz"); },
                                                 [&] { net.forward(); },
                                                 [&] { net.forward("absent"); },
                                                 [&] { net.getLayer("absent"); },
                                                 [&] { net.getParam(1, 2); },
                                                 [&] {
                                                   net.getFLOPS(99, {1, 3, 67, 67});
                                                 },
                                                 [&] { net.setInput(dnn::blobFromImage(photo()), "absent"); }};
  for (const std::function<void()>& call : calls) {
    try {
      call();
    } catch (const cv::Exception&) {
      results.words.emplace_back("refused");
    }
  }
  CV_Assert(results.words.size() == calls.size());
}

std::map<std::string, void (*)(Results&)> steps() {
  return {{"faces", faces},     {"layers", layers},     {"colors", colors}, {"pyramid", pyramid}, {"yolo", yolo},
          {"formats", formats}, {"mistakes", mistakes}, {"edges", edges},   {"sizes", sizes}};
}

// NOLINTEND(misc-definitions-in-headers)
