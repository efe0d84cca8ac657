#include "api/model_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>

#include "api/file_kind.h"
#include "base/error.h"
#include "caffe/import.h"
#include "caffe/read/file_kind.h"
#include "format/netc_file.h"

namespace netc {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string cause) {
  throw Error(ErrorKind::kFile, std::move(cause), {path});
}

ModelFiles name_one_file(const fs::path& path) {
  if (std::error_code absent; fs::is_directory(path, absent)) {
    refuse(path, "it is a folder; name a model's file, or convert all under it with netc convert --batch");
  }
  switch (kind_of(path)) {
    case FileKind::kNetc:
      return {.netc = path};
    case FileKind::kCaffemodel:
      return {.caffemodel = path};
    case FileKind::kTensor:
    case FileKind::kPicture:
      refuse(path, "this seems to be an input, not a model; give a prototxt, a caffemodel or a .netc file");
    default:
      if (lower_extension(path) == ".onnx")
        refuse(path, "netc writes ONNX, but does not read it; give a prototxt, a caffemodel or a .netc file");
      return {.prototxt = path};
  }
}

}  // namespace

Paths ModelFiles::all() const {
  Paths paths{prototxt, caffemodel, netc};
  std::erase(paths, fs::path());
  return paths;
}

fs::path ModelFiles::main() const { return all().empty() ? fs::path() : all().front(); }

ModelFiles name_model(std::span<const fs::path> paths) {
  if (paths.size() > 1 && kind_by_name(paths.back()) == FileKind::kNetc) {
    refuse(paths.back(), "a .netc file is a whole model; give it alone or, if it is to be written, after -o");
  }
  if (paths.empty() || paths.size() > 2) {
    fail(ErrorKind::kUsage, "a model is one or two files, but {} were given; to convert many, use netc convert --batch",
         paths.size());
  }
  ModelFiles files = name_one_file(paths[0]);
  if (paths.size() == 1) return files;

  const fs::path& second = paths[1];
  const FileKind kind = kind_of(second);
  if (!files.netc.empty() || is_dnnmark(files)) {
    refuse(second, fmt::format("{} is a whole model and takes no second file", paths[0].native()));
  }
  if (!files.caffemodel.empty()) {
    refuse(paths[0], kind == FileKind::kPrototxt
                         ? fmt::format("this is a caffemodel, so the arguments seem swapped; put the prototxt {} first",
                                       second.native())
                         : "this is a caffemodel, but the first of two files must be the prototxt");
  }
  files.caffemodel = second;
  return files;
}

ModelFiles files_in_memory(std::string_view first, std::string_view caffemodel) {
  ModelFiles files{.in_memory = true};
  const auto take = [&](fs::path& path, const char* name, std::string_view bytes) {
    files.held.emplace(path = name, FileBytes::holding(bytes));
  };
  if (is_netc(first)) {
    if (!caffemodel.empty()) refuse("<netc>", "it is a whole model and takes no second file");
    take(files.netc, "<netc>", first);
  } else if (caffemodel.empty() && caffe::identify_contents(first) == caffe::FileKind::kCaffemodel) {
    take(files.caffemodel, "<caffemodel>", first);
  } else {
    take(files.prototxt, "<prototxt>", first);
    if (!caffemodel.empty()) take(files.caffemodel, "<caffemodel>", caffemodel);
  }
  return files;
}

ModelFiles hold(ModelFiles files) {
  const auto is_to_open = [&](const fs::path& path) { return !path.empty() && !files.held.contains(path); };
  if (is_to_open(files.prototxt)) {
    const auto kind = is_dnnmark(files) ? caffe::FileKind::kDnnMark : caffe::FileKind::kPrototxt;
    files.held.emplace(files.prototxt, caffe::open_as(kind, files.prototxt, {}));
  }
  if (is_to_open(files.caffemodel))
    files.held.emplace(files.caffemodel, caffe::open_as(caffe::FileKind::kCaffemodel, files.caffemodel, {}));
  if (is_to_open(files.netc)) {
    check_netc_start(files.netc);
    files.held.emplace(files.netc, FileBytes::in_place(files.netc));
  }
  return files;
}

bool is_dnnmark(const ModelFiles& files) { return caffe::is_dnnmark({files.prototxt, files.caffemodel, files.held}); }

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

OverwriteGuard::OverwriteGuard(const Paths& sources) {
  for (const fs::path& source : sources) {
    if (struct stat file{}; stat(source.c_str(), &file) == 0) sources_.emplace(file.st_dev, file.st_ino);
  }
}

void OverwriteGuard::check(const fs::path& output) const {
  if (struct stat file{}; stat(output.c_str(), &file) == 0 && sources_.contains({file.st_dev, file.st_ino})) {
    refuse(output, "the result would overwrite this file, which it is made from; choose another place for it");
  }
  std::error_code absent;
  const FileKind kind = kind_by_name(fs::canonical(output, absent));
  if (kind == FileKind::kDnnMark)
    refuse(output, "the result would overwrite this DNNMark file; choose another place for it");
  if (kind == FileKind::kPrototxt || kind == FileKind::kCaffemodel) {
    refuse(output, "the result would overwrite this Caffe file; choose another place for it");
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
