#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "importer/importer.h"

// The formats that can be read. Code outside lib/import reaches them only through this.
namespace netc {

struct Recognition {
  FileKind kind = FileKind::kUnknown;
  std::shared_ptr<const Importer> importer;  // Null if the file is of no model's format.
};

std::string lower_case(std::string text);

// With its dot, in lower case.
std::string lower_extension(const std::filesystem::path& path);

// "deploy" for "a/deploy.prototxt", and for "a/deploy.prototxt.txt" as browsers save it.
std::string model_stem(const std::filesystem::path& path);

std::vector<ModelFormat> all_formats();

// By its extension, in any letter case.
Recognition recognize_name(const std::filesystem::path& path);

// By its contents or, where they do not tell, by its name. Throws if it cannot be opened.
Recognition recognize_file(const std::filesystem::path& path, const HeldFiles& held = {});

// The one that the files have, or else the one that recognises them. Throws if none does.
std::shared_ptr<const Importer> importer_of(const ModelFiles& files);

inline ModelFormat format_of(const ModelFiles& files) { return importer_of(files)->format; }

inline Import import_model(const ModelFiles& files, const ModelOptions& options = {},
                           WeightsMode weights = WeightsMode::kValues) {
  return importer_of(files)->load(files, options, weights);
}

// Caffe's, sorted by type.
std::vector<SupportedLayer> supported_layers();

// A .npy or .binaryproto file.
Tensor read_mean_file(const std::filesystem::path& path);

// One name a line, or SSD's label map.
std::vector<std::string> read_label_file(const std::filesystem::path& path);

}  // namespace netc
