#pragma once

#include "caffe/import.h"
#include "caffe/layer_types.h"

// DNNMark's configuration files, which describe layers to be timed. They share Caffe's blobs, fillers and checks.
namespace netc::dnnmark {

class DnnMarkImporter : public caffe::CaffeImporter {
 public:
  DnnMarkImporter() : CaffeImporter({.name = "DNNMark", .extension = ".dnnmark", .is_benchmark = true}) {}

  FileKind recognize(const std::filesystem::path& path, std::string_view start) const override;
  void check_start(const std::filesystem::path& path, FileKind role) const override;

 private:
  // Each layer's parameters are all of its section's keys, with the defaults filled in.
  caffe::Net read_net(const ModelFiles& files, const std::optional<caffe::Caffemodel>& model,
                      const ModelOptions& options) const override;
};

// Null if there is no section of that name.
const caffe::LayerType* find_layer_type(std::string_view section);

}  // namespace netc::dnnmark
