#pragma once

#include "jobs/finished_images.h"
#include "jobs/folder_job.h"
#include "jobs/results_file.h"

namespace netc {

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
  void resume(ResultsFile& results, const FolderJob& job, const ImageSet& images);

  ImageSource images_;
  JobTotals totals_;
  std::string setup_;
  std::optional<ResultsFile> results_;
  FinishedImages done_;
};

}  // namespace netc
