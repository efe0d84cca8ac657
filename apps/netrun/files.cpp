#include "files.h"

#include <algorithm>

#include "api/assignment.h"
#include "api/file_kind.h"
#include "common/console.h"
#include "jobs/image_set.h"

namespace netc::app {

namespace fs = std::filesystem;

std::size_t count_model_files(const Paths& files, bool ends_with_input) {
  std::vector<FileKind> kinds(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i] == "-") fail(ErrorKind::kUsage, "standard input is read only as video; add --video and --pix-fmt");
    if (files[i].native().find_first_not_of("0123456789.,") == std::string::npos && !fs::exists(files[i])) {
      fail(ErrorKind::kUsage,
           "there is no file '{}'; an option's numbers have commas and no spaces, as in --mean=104,117,123",
           files[i].native());
    }
    // A list may look like a prototxt, and a prototxt may be named like a list.
    const bool follows_net = i == 1 && (kinds[0] == FileKind::kNet || kinds[0] == FileKind::kNetc);
    const bool may_be_list = i > 1 || follows_net || (ends_with_input && i + 1 == files.size());
    const bool is_many = std::filesystem::is_directory(files[i]) || (may_be_list && holds_many_images(files[i]));
    kinds[i] = is_many || kind_by_name(files[i]) == FileKind::kImage ? FileKind::kImage : kind_of(files[i]);
  }
  // A file of no known kind in the model's place goes to the model's reader, which can best say what it is.
  const auto may_be_model = [&](std::size_t i) {
    if (i >= kinds.size()) return false;
    return is_model(kinds[i]) || (kinds[i] == FileKind::kUnknown && !(ends_with_input && i + 1 == kinds.size()));
  };
  const bool is_whole = may_be_model(0) && (kinds[0] == FileKind::kNetc || kinds[0] == FileKind::kWholeModel);
  const std::size_t count = !may_be_model(0) ? 0 : may_be_model(1) && !is_whole ? 2 : 1;
  for (std::size_t i = count; i < files.size(); ++i) {
    if (is_model(kinds[i])) {
      throw Error(ErrorKind::kInput, "this is a model where an input should be; the order is: netrun MODEL INPUT...",
                  {files[i]});
    }
  }
  return count;
}

bool are_many(const Paths& given, const std::vector<InputInfo>& inputs, const Arguments& arguments) {
  const auto is_picture = [](const fs::path& path) { return kind_by_name(path) == FileKind::kImage; };
  return !arguments.results.empty() || std::ranges::any_of(given, holds_many_images) ||
         (std::ranges::count(inputs, true, &InputInfo::needed) == 1 && given.size() > 1 &&
          std::ranges::all_of(given, is_picture));
}

Paths assign_inputs(const std::vector<InputInfo>& inputs, std::span<const fs::path> in_order,
                    const std::vector<std::string>& named) {
  Paths paths(inputs.size());
  for (const std::string& assignment : named) {
    const auto [name, file] = split_assignment(names_of(inputs), assignment, "-i takes NAME=FILE");
    const std::size_t index = input_index(inputs, name);
    if (!paths[index].empty()) fail(ErrorKind::kUsage, "-i names '{}' twice", inputs[index].name);
    paths[index] = file;
  }
  std::vector<std::size_t> open;
  std::vector<std::size_t> open_and_needed;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!paths[i].empty()) continue;
    open.push_back(i);
    if (inputs[i].needed) open_and_needed.push_back(i);
  }
  if (in_order.size() > open.size()) {
    throw Error(ErrorKind::kInput,
                fmt::format("one input too many: the net has {} ({})", count_of(std::ssize(inputs), "input"),
                            list_names(inputs)),
                {in_order[open.size()]});
  }
  const std::vector<std::size_t>& targets = in_order.size() <= open_and_needed.size() ? open_and_needed : open;
  for (std::size_t i = 0; i < in_order.size(); ++i) paths[targets[i]] = in_order[i];
  return paths;
}

}  // namespace netc::app
