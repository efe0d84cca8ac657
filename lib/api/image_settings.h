#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "api/model_data.h"
#include "image/preprocessor.h"

// Where a model's preprocessing and labels come from: the options, then the .netc file, then the prototxt.
namespace netc {

// What a .netc file stores. It keeps the layers too, so of transform_param this holds only the mean file's values.
// It reads the files that `earlier` lacks, and adds them there.
ImageSettings gather_picture_settings(const Graph& graph, const ModelFiles& files, const PictureOptions& options,
                                      ImageSettings stored = {}, ImageFiles* earlier = nullptr);

// For the input at this position. Throws if it cannot take pictures so.
Preprocessor preprocessor_for(const Model& model, std::size_t input);

// A batch of one picture, which has the preprocessor's channels.
Tensor tensor_for(const Preprocessor& preprocessor, const Picture& picture);

// The first needed input that has the axes of pictures or, failing that, the first that is needed.
std::size_t first_picture_input(const std::vector<InputInfo>& inputs);

// The same, but throws if another input is needed too.
std::size_t only_picture_input(const std::vector<InputInfo>& inputs);

// Throws if the input takes clips.
void require_stills(const Preprocessor& preprocessor);

// What Session::run takes, if `tensor` goes to the only input that is needed.
std::vector<Tensor> inputs_with(const std::vector<InputInfo>& inputs, const Tensor& tensor);

}  // namespace netc
