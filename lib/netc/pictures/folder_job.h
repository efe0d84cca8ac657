#pragma once

#include <filesystem>
#include <functional>

#include "netc/pictures/pipeline.h"

namespace netc {

struct Tally {
  Index total = 0;
  Index done = 0;     // This and all below include the answers of an earlier run that is resumed.
  Index resumed = 0;  // Those alone.
  Index failed = 0;
  Index ranked = 0;  // The pictures that have a label and a result.
  Index top1 = 0;
  Index top5 = 0;

  void add(bool has_failed, std::optional<Index> rank);
};

struct FolderJob {
  Paths places;  // These two are as open_pictures takes them.
  std::filesystem::path root;
  PipelineOptions pipeline;
  std::filesystem::path results;  // For a line of JSON for each picture, unless it is empty.
  bool resume = false;            // Runs only the pictures that `results` has no line for.

  std::function<void(const PicturePipeline&, const Tally&)> on_start = [](const PicturePipeline&, const Tally&) {};
  // Called by one thread at a time, in the pictures' order.
  std::function<void(const Answer&, const Tally&)> on_answer = [](const Answer&, const Tally&) {};
};

// Without `resume`, replaces the results of another model or of a finished run, but never those of an unfinished one.
Tally run_folder_job(const Model& model, const FolderJob& job);

}  // namespace netc
