#include "compare/samples.h"

#include <algorithm>

#include "api/assignment.h"
#include "api/file_kind.h"
#include "jobs/image_set.h"
#include "netc/picture_input.h"

namespace netc {
namespace {

constexpr Index kRandomSamples = 8;

Paths files_at(const std::filesystem::path& place) {
  if (!holds_many_images(place)) return {place};
  Paths paths;
  const ImageSource next = ImageSet({place}, {}).open();
  while (const std::optional<ImageEntry> entry = next()) {
    if (!entry->error.empty()) throw Error(ErrorKind::kInput, entry->error, {place});
    paths.push_back(entry->path);
  }
  return paths;
}

// The input that an argument is for, and its path.
std::pair<std::size_t, std::string> parse_sample(const std::vector<InputInfo>& inputs, const std::string& argument) {
  if (const std::optional<NamedFile> named = split_after(names_of(inputs), argument))
    return {input_index(inputs, named->name), named->file};
  const auto first = std::ranges::find(inputs, true, &InputInfo::needed);
  if (first == inputs.end())
    fail(ErrorKind::kUsage, "the outputs need no input, so there is no use for the sample '{}'", argument);
  return {first - inputs.begin(), argument};
}

// A net for training ends in its loss, and the scores that the loss compares with the labels need no labels.
std::string advice_without(const Model& model, const std::string& input) {
  const auto reads = [&](const SourceLayer& layer) { return std::ranges::count(layer.inputs, input) > 0; };
  const auto reader = std::ranges::find_if(model.layers(), reads);
  const bool is_label = reader != model.layers().end() && reader->inputs.front() != input &&
                        (reader->type.ends_with("Loss") || reader->type == "Accuracy");
  return is_label ? fmt::format(", or end the net before its loss and accuracy, with --output-blob {}",
                                reader->inputs.front())
                  : "";
}

}  // namespace

Samples::Samples(Model model, const std::vector<std::string>& arguments, AxisOrder order, std::string_view flag)
    : model_(std::move(model)), order_(order), files_(model_.inputs().size()) {
  const std::vector<InputInfo>& inputs = model_.inputs();
  for (const std::string& argument : arguments) {
    const auto [input, place] = parse_sample(inputs, argument);
    if (holds_many_images(place)) lists_.emplace_back(place);
    std::ranges::copy(files_at(place), std::back_inserter(files_[input]));
  }
  for (std::size_t i = 0; i < inputs.size() && !arguments.empty(); ++i) {
    if (!inputs[i].needed || std::ssize(files_[i]) == size()) continue;
    if (files_[i].empty()) {
      fail(ErrorKind::kUsage, "the input '{0}' has no sample; give it with {1} {0}=FILE{2}", inputs[i].name, flag,
           advice_without(model_, inputs[i].name));
    }
    fail(ErrorKind::kUsage, "the input '{}' has {} files and another {}; give each input as many, with {} NAME=FILE",
         inputs[i].name, files_[i].size(), size(), flag);
  }
}

Samples::Samples(Model model, std::span<const std::vector<Tensor>> tensors)
    : model_(std::move(model)), files_(model_.inputs().size()), tensors_(tensors) {}

Index Samples::size() const {
  Index most = std::ssize(tensors_);
  for (const Paths& paths : files_) most = std::max(most, std::ssize(paths));
  return most > 0 ? most : kRandomSamples;
}

Paths Samples::files() const {
  Paths all = lists_;
  for (const Paths& paths : files_) all.insert(all.end(), paths.begin(), paths.end());
  return all;
}

std::optional<std::size_t> Samples::first_image_input() const {
  const auto is_image = [](const std::filesystem::path& path) { return kind_of(path) == FileKind::kImage; };
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (model_.inputs()[i].needed && std::ranges::any_of(files_[i], is_image)) return i;
  }
  return std::nullopt;
}

std::vector<Tensor> Samples::load(Index sample) const {
  if (!tensors_.empty()) return tensors_[sample];
  std::vector<Tensor> tensors(files_.size());
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const InputInfo& input = model_.inputs()[i];
    if (!input.needed) continue;
    if (files_[i].empty()) {
      tensors[i] = random_input(input, sample * tensors.size() + i);
    } else if (const std::filesystem::path& path = files_[i][sample]; kind_of(path) == FileKind::kImage) {
      tensors[i] = within({path}, [&] { return PictureInput(model_, input.name).from_file(path); });
    } else {
      tensors[i] = read_input(path, input, order_);
    }
  }
  return tensors;
}

std::string Samples::name(Index sample) const {
  if (!tensors_.empty()) return fmt::format("sample {}", sample);
  const auto given = std::ranges::find_if(files_, [&](const Paths& paths) { return sample < std::ssize(paths); });
  return given == files_.end() ? "random input (give a real sample)" : (*given)[sample].native();
}

}  // namespace netc
