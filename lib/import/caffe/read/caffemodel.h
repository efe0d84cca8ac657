#pragma once

#include "base/file.h"
#include "caffe/read/net.h"
#include "caffe/read/stored_blob.h"

namespace netc::caffe {

struct StoredLayer {
  std::string_view name;
  std::vector<StoredBlob> blobs;
};

// A mapped caffemodel of any generation.
class Caffemodel {
 public:
  Caffemodel(const std::filesystem::path& path, const HeldFiles& held);

  // Those with weights, in the file's order.
  const std::vector<StoredLayer>& layers() const { return layers_; }

  // The net that was saved with the weights, for when there is no prototxt.
  Net saved_net() const;

 private:
  std::string file_;
  FileBytes mapping_;
  std::vector<StoredLayer> layers_;
};

}  // namespace netc::caffe
