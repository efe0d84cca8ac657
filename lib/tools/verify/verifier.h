#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "api/model_data.h"
#include "base/file_set.h"
#include "netc/session.h"
#include "verify/reference_check.h"

namespace netc {

struct VerifyOptions {
  std::filesystem::path dump;  // A folder for every blob.
  bool check_finite = false;
  bool verify = false;
  std::vector<std::string> expectations;  // Each BLOB=FILE.npy.
  std::optional<double> tolerance;        // See Difference. The default suits the precision.

  bool any() const { return !dump.empty() || check_finite || verify || !expectations.empty() || tolerance; }
};

struct MetExpectation {
  std::string blob;
  std::filesystem::path file;
  double error = 0;
};

// What each option that was given found.
struct VerifyReport {
  double tolerance = 0;
  std::optional<Index> dumped_blobs;
  std::optional<Index> finite_blobs;
  std::optional<Agreement> agreement;
  std::vector<MetExpectation> expectations;
};

// Checks runs of one model.
class Verifier {
 public:
  // Reads the expected files. Throws if the model cannot serve the options.
  Verifier(const Model& model, VerifyOptions options, const SessionOptions& device);

  // Those of the expected values, which nothing may overwrite.
  Paths files() const;

  // `outputs` are what the session, which is of the same model, gave for `inputs`. Throws for the first check that
  // fails. Blobs are dumped first, over none of `sources`: at once into an empty folder, and otherwise as part of
  // `results`.
  VerifyReport check(const Session& session, std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                     const Paths& sources, FileSet& results) const;

 private:
  struct Expectation {
    std::string blob;
    std::filesystem::path file;
    Tensor values;
  };

  Graph plain_graph() const;
  std::vector<MetExpectation> check_expectations(const ObservedRun& run) const;

  ModelData model_;
  VerifyOptions options_;
  double tolerance_;
  std::vector<Expectation> expectations_;
};

}  // namespace netc
