#pragma once

#include "importer/importer.h"

namespace netc::onnx_import {

class OnnxImporter : public Importer {
 public:
  OnnxImporter() : Importer({.name = "ONNX", .extension = ".onnx", .is_exported = true}) {}

  FileKind recognize(const std::filesystem::path& path, std::string_view start) const override;
  void check_start(const std::filesystem::path& path, FileKind role) const override;
  // The sizes depend on some constants, so it always reads the weights.
  Import load(const ModelFiles& files, const ModelOptions& options, WeightsMode weights) const override;
  Findings check(const ModelFiles& files, const ModelOptions& options) const override;
  Paths named_files(const ModelFiles& files) const override;
  Survey survey(const ModelFiles& files, const ModelOptions& options) const override;
};

}  // namespace netc::onnx_import
