#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "netc/custom_layer.h"
#include "netc/tensor.h"

namespace netc {

// The channels of a picture, or those that a net takes.
enum class ColorMode { kBgr, kRgb, kGray };

enum class ResizeMode {
  kStretch,    // To the input's size.
  kCrop,       // Scaled until it covers the input, which takes its centre.
  kNone,       // The net runs at the picture's size.
  kLetterbox,  // Scaled until it just fits the input, whose rest is grey.
};

// How a picture becomes an input: (pixel - mean) * scale. Channels are in the net's order, and one stands for all.
// What is set here replaces what a .netc file stores, and what the prototxt's transform_param says.
struct PictureOptions {
  std::optional<ColorMode> color;
  std::optional<ResizeMode> resize;
  std::vector<float> mean;
  std::filesystem::path mean_file;  // A .binaryproto or .npy file, in place of `mean`.
  std::vector<float> scale;
  std::filesystem::path labels_file;
};

// What a detector's output holds for each of P boxes. A box is its centre and its size, in the input's pixels.
enum class BoxLayout {
  kYolov5,  // N x P x (5 + classes): the box, its objectness, and each class's probability.
  kYolov8,  // N x (4 + classes) x P: the box, and each class's score. YOLO11's is the same.
};

enum class Phase { kTrain, kTest };

// For a Crop layer without parameters.
enum class CropMode {
  kAsk,      // BVLC's corner, but an error where the two rules differ by more than two pixels.
  kCorner,   // As in BVLC Caffe.
  kAligned,  // By the inputs' coordinates, as in HED and early FCN.
};

// By layer name, in the order of its blobs.
using LayerBlobs = std::map<std::string, std::vector<Tensor>>;

struct ModelOptions {
  // These also apply to a .netc file, as far as it can honour them.
  std::vector<std::string> outputs;           // Blob names. Empty for the net's own outputs.
  std::map<std::string, Shape> input_shapes;  // By input name. They replace the declared ones.
  bool fuse = true;
  PictureOptions pictures;
  std::optional<BoxLayout> boxes;  // Adds the output "detections", with the best boxes of the net's first output.
  std::optional<float> overlap;    // A YOLO box goes if it overlaps a better one of its class by more.

  // These apply only to Caffe's files, and are refused for a .netc file.
  bool random_weights = false;  // Seeded values from the fillers, for layers that have no others.
  std::optional<Phase> phase;
  std::optional<int> level;
  std::vector<std::string> stages;
  std::map<std::string, std::string> layer_aliases;  // Their type name, ours.
  std::filesystem::path proto;                       // A fork's own schema.
  // By layer name, a .npy file for each of its blobs.
  std::map<std::string, std::vector<std::filesystem::path>> set_weights;
  LayerBlobs blobs;  // The same from memory. The model takes a copy.
  std::optional<CropMode> crop;

  // By type name, or for a Python layer by "module.Class" or "Class". They come before the types that are built in.
  std::map<std::string, CustomLayerType> custom_layers;

  // Hears each remark for the user, such as which caffemodel was taken.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

struct OnnxOptions {
  bool dynamic = false;         // Frees the height and width, as well as the batch.
  bool raw_detections = false;  // Ends a detector at its decoded boxes and scores.
};

enum class Device {
  kCpu,
  kReference,  // The plain, slow code that all other code is tested against.
  kOpenCl,
  kGpu,  // An OpenCL device that is a GPU.
};

enum class Precision {
  kFp32,
  kFp16,  // Stores in half, and sums in fp32. Only on OpenCL.
  kFast,  // The device's quickest 16-bit arithmetic that needs no calibration, or fp32 if it has none.
};

// Where and how a net runs.
struct SessionOptions {
  Device device = Device::kCpu;
  int number = 0;   // Among the OpenCL devices.
  int threads = 0;  // For each run. With 0, the runs of the moment share the physical cores that the process may use.
  Precision precision = Precision::kFp32;
  bool tune = false;  // Times each layer's algorithms at each new size, and keeps the choices in the user's cache.
  Index workspace_limit = std::numeric_limits<Index>::max();  // Bytes of scratch memory that one layer may use.
  bool winograd = true;  // Whether a convolution may take Winograd's algorithms, which round a little more.

  bool operator==(const SessionOptions&) const = default;
};

}  // namespace netc
