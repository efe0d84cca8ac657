#pragma once

#include <optional>

#include "api/tensor_files.h"
#include "image/preprocessor.h"
#include "netc/session.h"

namespace netc {

struct ImageInput {
  std::string input;
  std::filesystem::path file;
  Preprocessor preprocessor;
  Picture picture;
};

// The files of one run: a path for each input of the net, which is empty where none was given.
class InputFiles {
 public:
  // Reads the images among them.
  InputFiles(const Model& model, Paths paths, AxisOrder order);

  const Paths& paths() const { return paths_; }
  // The outputs are taken to be about the first.
  const std::vector<ImageInput>& images() const { return images_; }

  // Gives the outputs' shapes. It comes before load(), so that a size past the memory at hand is refused before any of
  // it is filled.
  std::vector<Shape> plan(const Session& session) const;
  // An input that is needed and has no file gets random values.
  std::vector<Tensor> load() const;

 private:
  const ImageInput* image_for(std::size_t input) const;

  std::vector<InputInfo> inputs_;
  Paths paths_;
  AxisOrder order_;
  std::vector<ImageInput> images_;
};

// The shape that a file suggests for an input at whose declared one the net does not load.
std::optional<Shape> suggested_shape(const std::filesystem::path& path, const InputInfo& input, AxisOrder order,
                                     std::optional<ColorMode> color);

}  // namespace netc
