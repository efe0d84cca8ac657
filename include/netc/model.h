#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "netc/description.h"
#include "netc/error.h"
#include "netc/options.h"

namespace netc {

class ModelData;

// A net with its weights. It never changes, so copies are cheap, and any number of threads may use one.
class NETC_API Model {
 public:
  // A .netc file, a caffemodel that describes its net, or a prototxt, which takes the caffemodel that lies beside it.
  static Model load(const std::filesystem::path& file, const ModelOptions& options = {});
  static Model load(const std::filesystem::path& prototxt, const std::filesystem::path& caffemodel,
                    const ModelOptions& options = {});
  // The same from the files' contents, of which it takes a copy.
  static Model from_memory(std::string_view file, const ModelOptions& options = {});
  static Model from_memory(std::string_view prototxt, std::string_view caffemodel, const ModelOptions& options = {});

  // The same net under other options, such as other outputs or blobs. Its files need not exist any more.
  Model reload(const ModelOptions& options) const;
  // Those that it was loaded with, apart from on_note.
  const ModelOptions& options() const;

  const std::vector<InputInfo>& inputs() const;
  const std::vector<OutputInfo>& outputs() const;
  const std::vector<SourceLayer>& layers() const;
  // Remarks on the net for the user, such as which layers have no weights but their fillers'. on_note hears them too.
  const std::vector<std::string>& notes() const;
  // The names of the classes, if the options or the .netc file give any.
  std::vector<std::string> labels() const;
  // A copy of the weights that Caffe's files and the options give each layer. A .netc file does not keep them so.
  LayerBlobs blobs() const;

  // Writes a .netc file atomically, and never over a file that the model is made from.
  void save(const std::filesystem::path& path) const;
  // The contents of that file.
  std::string to_memory() const;
  // Writes an ONNX file in the same way. Gives remarks for the user.
  std::vector<std::string> export_onnx(const std::filesystem::path& path, const OnnxOptions& options = {}) const;

 private:
  friend Model share(ModelData data);
  friend const ModelData& internals(const Model& model);

  explicit Model(std::shared_ptr<const ModelData> data) : data_(std::move(data)) {}

  std::shared_ptr<const ModelData> data_;
};

}  // namespace netc
