#pragma once

#include "jobs/finished_images.h"
#include "jobs/pipeline.h"
#include "jobs/results_file.h"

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
  Paths places;  // As ImageSet takes them.
  PipelineOptions pipeline;
  std::filesystem::path results;  // For a line of JSON for each image, unless it is empty.
  bool resume = false;            // Runs only the images that `results` has no line for.
  bool overwrite = false;         // Without one of these two, `results` must hold no lines.
};

// The state of a folder job, wherever its images run: which are still to do, and the file of their results.
class JobState {
 public:
  // Throws if the job would mix results or lose any.
  JobState(const Model& model, const FolderJob& job, const ImageSet& images);

  // For result_json. It stands for all that a result depends on, apart from the image and from rounding.
  const std::string& setup() const { return setup_; }
  const JobTotals& totals() const { return totals_; }

  // The next image that has no line yet.
  std::optional<ImageEntry> next();
  // `line` goes unused if the job has no file of results.
  void add(std::string_view line, bool has_failed, std::optional<Index> rank);
  // For an image that gets no line, so that a resumed run tries it again.
  void postpone() { ++totals_.postponed; }
  // Waits for the disk, and lets another run have the file.
  void close();

 private:
  ImageSource images_;
  JobTotals totals_;
  std::string setup_;
  std::optional<ResultsFile> results_;
  FinishedImages done_;
};

}  // namespace netc
