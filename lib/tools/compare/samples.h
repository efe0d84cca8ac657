#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/tensor_files.h"
#include "netc/model.h"

namespace netc {

// The inputs on which two forms of a model are compared.
class Samples {
 public:
  // Each argument is FILE or NAME=FILE: a tensor, an image, or a folder or list of images. Those without a name go
  // to the first input that is needed. The n-th file of each input makes the n-th sample. Without any, they are random.
  // `flag` is the option that takes NAME=FILE, for messages.
  Samples(Model model, const std::vector<std::string>& arguments, AxisOrder order, std::string_view flag);
  // Each has a tensor for each input. Without any, they are random. They must outlive this.
  Samples(Model model, std::span<const std::vector<Tensor>> tensors);

  bool are_random() const { return files().empty() && tensors_.empty(); }
  Index size() const;
  Paths files() const;
  std::optional<std::size_t> first_image_input() const;

  // A tensor for each input.
  std::vector<Tensor> load(Index sample) const;
  // For messages.
  std::string name(Index sample) const;

 private:
  Model model_;
  AxisOrder order_{};
  std::vector<Paths> files_;  // By input.
  Paths lists_;
  std::span<const std::vector<Tensor>> tensors_;  // In place of files.
};

}  // namespace netc
