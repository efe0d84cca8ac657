// One program in C++11, as cv::dnn and as netc::dnn, on the nets that tests/python/test_cpp_header.py makes.
#include <netc/dnn.h>

#include <fstream>
#include <functional>
#include <iostream>
#include <iterator>

namespace {

using Shapes = std::vector<netc::dnn::MatShape>;

struct Results {
  std::vector<cv::Mat> arrays;
  std::vector<cv::String> words;

  void add(const cv::Mat& array) { arrays.push_back(array.clone()); }
  void add(const std::vector<cv::Mat>& each) {
    for (const cv::Mat& array : each) add(array);
  }
  void add(const std::vector<cv::String>& each) { words.insert(words.end(), each.begin(), each.end()); }
};

std::vector<uchar> bytes_of(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

cv::Mat photo() { return cv::Mat(bytes_of("photo.bgr"), true).reshape(3, 90); }

class CentreCrop : public cv::dnn::Layer {
 public:
  static cv::Ptr<Layer> create(cv::dnn::LayerParams& /*params*/) { return cv::makePtr<CentreCrop>(); }

  bool getMemoryShapes(const Shapes& inputs, int /*tops*/, Shapes& outputs, Shapes& /*scratch*/) const override {
    outputs = {inputs[1]};
    outputs[0][1] = inputs[0][1];
    return false;
  }

  void finalize(cv::InputArrayOfArrays inputs, cv::OutputArrayOfArrays outputs) override {
    part_.clear();
    for (int axis = 0; axis < 4; ++axis) {
      const int start = (inputs.getMat(0).size[axis] - outputs.getMat(0).size[axis]) / 2;
      part_.emplace_back(start, start + outputs.getMat(0).size[axis]);
    }
  }

  void forward(cv::InputArrayOfArrays inputs, cv::OutputArrayOfArrays outputs,
               cv::OutputArrayOfArrays /*scratch*/) override {
    inputs.getMat(0)(part_).copyTo(outputs.getMat(0));
  }

 private:
  std::vector<cv::Range> part_;
};

class Odd : public cv::dnn::Layer {
 public:
  explicit Odd(const cv::dnn::LayerParams& params) : Layer(params), factor_(params.get<float>("scale")) {
    CV_Assert(params.get("kernel_size").get<int>(1) == 3 && !params.get<bool>("bias_term"));
    CV_Assert(params.get<cv::String>("pool") == "AVE");
  }

  void forward(cv::InputArrayOfArrays inputs, cv::OutputArrayOfArrays outputs,
               cv::OutputArrayOfArrays /*scratch*/) override {
    cv::scaleAdd(inputs.getMat(0), factor_, blobs[0].t(), outputs.getMat(0));
  }

 private:
  float factor_;
};

CV_DNN_REGISTER_LAYER_CLASS_STATIC(Odd, Odd)

namespace theirs {
namespace dnn = cv::dnn;
#include "dnn/steps.h"
}  // namespace theirs

namespace ours {
namespace dnn = netc::dnn;
#include "dnn/steps.h"  // NOLINT(readability-duplicate-include)
}  // namespace ours

bool agree(const cv::Mat& got, const cv::Mat& expected) {
  return got.size == expected.size && got.type() == expected.type() && !expected.empty() &&
         cv::norm(got, expected, cv::NORM_INF) <= 1e-4 * cv::norm(expected, cv::NORM_INF);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  Results got;
  Results expected;
  ours::steps().at(arguments[1])(got);
  theirs::steps().at(arguments[1])(expected);
  CV_Assert(got.words == expected.words);
  CV_Assert(got.arrays.size() == expected.arrays.size());
  for (std::size_t i = 0; i < got.arrays.size(); ++i) CV_Check(i, agree(got.arrays[i], expected.arrays[i]), "differs");
  std::cout << got.arrays.size() + got.words.size() << " results agree\n";
}
