#pragma once

#include <filesystem>
#include <string>

namespace netc {

enum class FileKind { kPrototxt, kCaffemodel, kDnnMark, kNetc, kTensor, kPicture, kUnknown };

std::string lower_case(std::string text);

// With its dot, in lower case.
std::string lower_extension(const std::filesystem::path& path);

// What the file's extension, in any letter case, says that it is.
FileKind kind_by_name(const std::filesystem::path& path);

// What the file is by its contents or, where they do not tell, by its name. A damaged file so reaches the reader that
// can best say what is wrong with it. Throws if the file cannot be opened.
FileKind kind_of(const std::filesystem::path& path);

// Whether files of this kind are a model or part of one.
bool is_model(FileKind kind);

// "deploy" for "a/deploy.prototxt", and for "a/deploy.prototxt.txt" as browsers save it.
std::string model_stem(const std::filesystem::path& path);

}  // namespace netc
