#pragma once

#include "jobs/done_pictures.h"
#include "jobs/folder_job.h"
#include "jobs/results_file.h"

namespace netc {

// The books of a folder job, wherever its pictures run: which are still to do, and the file of their results.
class Ledger {
 public:
  // Throws if the job would mix results or lose any.
  Ledger(const Model& model, const FolderJob& job, const PictureSet& pictures);

  // For answer_json. It stands for all that an answer depends on, apart from the picture and from rounding.
  const std::string& setup() const { return setup_; }
  const Tally& tally() const { return tally_; }

  // The next picture that has no line yet.
  std::optional<PictureEntry> next();
  // `line` goes unused if the job has no file of results.
  void add(std::string_view line, bool has_failed, std::optional<Index> rank);
  // For a picture that gets no line, so that a resumed run tries it again.
  void postpone() { ++tally_.postponed; }
  // Waits for the disk, and lets another run have the file.
  void close();

 private:
  void resume(ResultsFile& results, const FolderJob& job, const PictureSet& pictures);

  PictureSource pictures_;
  Tally tally_;
  std::string setup_;
  std::optional<ResultsFile> results_;
  DonePictures done_;
};

}  // namespace netc
