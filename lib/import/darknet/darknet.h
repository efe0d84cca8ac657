#pragma once

#include "importer/importer.h"

// Darknet's .cfg and .weights files, by the rules of AlexeyAB's Darknet. Layers and blobs have OpenCV 4's names.
namespace netc::darknet {

inline constexpr Index kMaxConfigBytes = Index{4} << 20;
inline constexpr Index kMaxSections = 10'000;
inline constexpr Index kMaxListLength = 256;
inline constexpr Index kMaxChannels = 65'536;

class DarknetImporter : public Importer {
 public:
  DarknetImporter()
      : Importer({.name = "Darknet",
                  .extension = ".cfg",
                  .weights_extension = ".weights",
                  .weights_noun = ".weights file",
                  .shares_extensions = true}) {}

  FileKind recognize(const std::filesystem::path& path, std::string_view start) const override;
  void check_start(const std::filesystem::path& path, FileKind role) const override;
  Import load(const ModelFiles& files, const ModelOptions& options, WeightsMode mode) const override;
  Findings check(const ModelFiles& files, const ModelOptions& options) const override;
  Survey survey(const ModelFiles& files, const ModelOptions& options) const override;
  LayerBlobs blobs(const ModelFiles& files, const ModelOptions& options) const override;
};

// As a cfg spells them, with the short forms.
std::vector<std::string_view> section_names();
std::vector<std::string_view> activation_names();

}  // namespace netc::darknet
