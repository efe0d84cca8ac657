#pragma once

#include <filesystem>
#include <functional>

#include "jobs/pipeline.h"

namespace netc {

struct Tally {
  Index total = 0;
  Index done = 0;     // This and all below include the answers of an earlier run that is resumed.
  Index resumed = 0;  // Those alone.
  Index failed = 0;
  Index postponed = 0;  // For want of memory. They have no line, and are not among those that are done.
  Index ranked = 0;     // The pictures that have a label and a result.
  Index top1 = 0;
  Index top5 = 0;

  void add(bool has_failed, std::optional<Index> rank);
};

struct FolderJob {
  Paths places;  // These two are as PictureSet takes them.
  std::filesystem::path root;
  PipelineOptions pipeline;
  std::filesystem::path results;  // For a line of JSON for each picture, unless it is empty.
  bool resume = false;            // Runs only the pictures that `results` has no line for.
  bool overwrite = false;         // Without one of these two, `results` must hold no lines.

  std::function<void(const PictureSet&, const PicturePipeline&, const Tally&)> on_start = [](const auto&...) {};
  // Called by one thread at a time, in the pictures' order.
  std::function<void(const Answer&, const Tally&)> on_answer = [](const Answer&, const Tally&) {};
};

Tally run_folder_job(const Model& model, const FolderJob& job);

}  // namespace netc
