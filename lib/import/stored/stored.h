#pragma once

#include "importer/importer.h"

namespace netc {

// A .netc file. Its weights cost nothing to keep, so it always gives them.
class StoredImporter : public Importer {
 public:
  StoredImporter() : Importer({.name = "netc", .extension = ".netc", .is_converted = true}) {}

  FileKind recognize(const std::filesystem::path& /*path*/, std::string_view start) const override {
    return is_netc(start) ? FileKind::kNetc : FileKind::kUnknown;
  }
  void check_start(const std::filesystem::path& path, FileKind /*role*/) const override { check_netc_start(path); }
  Import load(const ModelFiles& files, const ModelOptions& options, WeightsMode weights) const override;
};

// Applies the options to what was loaded from the path. Throws for any that it cannot honour.
Import with_options(StoredModel model, const std::filesystem::path& path, const ModelOptions& options);

}  // namespace netc
