#include "api/model_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "api/file_kind.h"
#include "base/error.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, Diagnostic fault) {
  throw Error(ErrorKind::kFile, std::move(fault), {path});
}

}  // namespace

ModelFiles name_model(const fs::path& first, const std::optional<fs::path>& second) {
  const FileKind kind = kind_of(first);
  if (kind == FileKind::kTensor || kind == FileKind::kImage)
    refuse(
        first,
        "this seems to be an input, not a model; give a prototxt, a caffemodel, a cfg, an ONNX file or a .netc file");
  ModelFiles files = kind == FileKind::kWeights ? ModelFiles{.weights = first} : ModelFiles{first, second.value_or("")};
  files.importer = importer_of(files);
  if (!second) return files;

  const FileKind second_kind = kind_of(*second);
  if (second_kind == FileKind::kNetc) refuse(*second, "a .netc file is a whole model; give it alone");
  if (files.importer->format.weights_extension.empty())
    refuse(*second, diagnose("{} is a whole model and takes no second file", first.native()));
  if (kind != FileKind::kWeights) return files;
  const ModelFormat& format = files.importer->format;
  if (second_kind != FileKind::kNet)
    refuse(first,
           diagnose("this is a {}, but the first of two files must be the {}", format.weights_noun, format.net_noun()));
  refuse(first, diagnose("this is a {}, so the arguments seem swapped; put the {} {} first", format.weights_noun,
                         format.net_noun(), second->native()));
}

ModelFiles name_model(std::span<const fs::path> arguments) {
  if (arguments.size() > 1 && kind_by_name(arguments.back()) == FileKind::kNetc)
    refuse(arguments.back(), "a .netc file is a whole model; give it alone or, if it is to be written, after -o");
  if (arguments.empty() || arguments.size() > 2) {
    fail(ErrorKind::kUsage, "a model is one or two files, but {} were given; to convert many, use netc convert --batch",
         arguments.size());
  }
  if (std::error_code absent; fs::is_directory(arguments[0], absent))
    refuse(arguments[0], "it is a folder; name a model's file, or convert all under it with netc convert --batch");
  return arguments.size() == 1 ? name_model(arguments[0]) : name_model(arguments[0], arguments[1]);
}

ModelFiles files_in_memory(std::string_view first, std::string_view weights) {
  ModelFiles given{.net = "<model>", .held = {{"<model>", FileBytes::holding(first)}}};
  if (!weights.empty()) given.held.emplace(given.weights = "<weights>", FileBytes::holding(weights));
  ModelFiles files{.in_memory = true, .importer = importer_of(given)};
  const auto take = [&](fs::path& path, std::string_view extension, const fs::path& from) {
    files.held.emplace(path = fmt::format("<{}>", extension.substr(1)), given.held.at(from));
  };
  const ModelFormat& format = files.importer->format;
  if (weights.empty() && files.importer->recognize({}, first) == FileKind::kWeights) {
    take(files.weights, format.weights_extension, given.net);
    return files;
  }
  take(files.net, format.extension, given.net);
  if (weights.empty()) return files;
  if (format.weights_extension.empty()) refuse(files.net, "it is a whole model and takes no second file");
  take(files.weights, format.weights_extension, given.weights);
  return files;
}

ModelFiles hold(ModelFiles files, bool copies) {
  files.importer = importer_of(files);
  for (const fs::path& path : files.all()) {
    if (files.held.contains(path)) continue;
    files.importer->check_start(path, path == files.net ? FileKind::kNet : FileKind::kWeights);
    files.held.emplace(path, copies ? FileBytes(path) : FileBytes::in_place(path));
  }
  return files;
}

Paths files_in(const fs::path& folder) {
  Paths found;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const fs::path name = entry.path().filename();
    if (!name.native().starts_with('.') && !entry.is_directory(unreadable)) found.push_back(folder / name);
  }
  std::ranges::sort(found);
  return found;
}

fs::path only_netc_file() {
  Paths found = files_in({});
  std::erase_if(found, [](const fs::path& path) { return kind_by_name(path) != FileKind::kNetc; });
  if (found.empty()) {
    fail(ErrorKind::kFile,
         "no model was named, and the current folder has no .netc file; name a model, or make one with netc convert");
  }
  if (found.size() > 1) {
    fail(ErrorKind::kFile, "no model was named, and the current folder has {} .netc files ({}); name one of them",
         found.size(), list_names(found));
  }
  return found.front();
}

void refuse_to_overwrite(std::span<const fs::path> outputs, const Paths& sources) {
  std::set<std::pair<dev_t, ino_t>> guarded;
  for (const fs::path& source : sources) {
    if (struct stat file{}; stat(source.c_str(), &file) == 0) guarded.emplace(file.st_dev, file.st_ino);
  }
  for (const fs::path& output : outputs) {
    if (struct stat file{}; stat(output.c_str(), &file) == 0 && guarded.contains({file.st_dev, file.st_ino})) {
      refuse(output, "the result would overwrite this file, which it is made from; choose another place for it");
    }
    std::error_code absent;
    const auto importer = recognize_name(fs::canonical(output, absent)).importer;
    if (importer && !importer->format.is_converted && !importer->format.is_exported) {
      refuse(output,
             diagnose("the result would overwrite this {} file; choose another place for it", importer->format.name));
    }
  }
}

std::string list_names(const Paths& paths) {
  constexpr std::size_t kShown = 4;
  std::vector<std::string> names;
  for (const fs::path& path : std::span(paths).first(std::min(paths.size(), kShown))) names.push_back(path.filename());
  if (paths.size() > kShown) names.emplace_back("...");
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace netc
