#pragma once

#include <filesystem>
#include <functional>

#include "jobs/pipeline.h"

namespace netc {

struct JobTotals {
  Index total = 0;
  Index done = 0;     // This and all below include the results of an earlier run that is resumed.
  Index resumed = 0;  // Those alone.
  Index failed = 0;
  Index postponed = 0;  // For want of memory. They have no line, and are not among those that are done.
  Index ranked = 0;     // The images that have a label and a result.
  Index top1 = 0;
  Index top5 = 0;

  void add(bool has_failed, std::optional<Index> rank);
  // The share of the ranked images that so many are.
  double accuracy(Index right) const { return static_cast<double>(right) / static_cast<double>(ranked); }
  // A sentence, for a run that took so long.
  std::string describe(double seconds) const;
};

// "3 frames in 1.50 s (2.0 a second)".
std::string describe_rate(Index count, std::string_view noun, double seconds);

struct FolderJob {
  Paths places;  // These two are as ImageSet takes them.
  std::filesystem::path root;
  PipelineOptions pipeline;
  std::filesystem::path results;  // For a line of JSON for each image, unless it is empty.
  bool resume = false;            // Runs only the images that `results` has no line for.
  bool overwrite = false;         // Without one of these two, `results` must hold no lines.

  std::function<void(const ImageSet&, const ImagePipeline&, const JobTotals&)> on_start = [](const auto&...) {};
  // Called by one thread at a time, in the images' order.
  std::function<void(const InferenceResult&, const JobTotals&)> on_result = [](const InferenceResult&,
                                                                               const JobTotals&) {};
};

JobTotals run_folder_job(const Model& model, const FolderJob& job);

}  // namespace netc
