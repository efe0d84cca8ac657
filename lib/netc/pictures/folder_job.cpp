#include "netc/pictures/folder_job.h"

#include "netc/pictures/ledger.h"

namespace netc {

void Tally::add(bool has_failed, std::optional<Index> rank) {
  ++done;
  if (has_failed) ++failed;
  if (!rank) return;
  ++ranked;
  if (*rank == 1) ++top1;
  if (*rank <= 5) ++top5;
}

Tally run_folder_job(const Model& model, const FolderJob& job) {
  const Index count = count_pictures(job);
  const PicturePipeline pipeline(model, job.pipeline, count);
  Ledger ledger(model, job, count);
  job.on_start(pipeline, ledger.tally());
  const auto take = [&](const Answer& answer) {
    ledger.add(job.results.empty() ? "" : answer_json(answer, ledger.setup()), !answer.error.empty(), answer.rank);
    job.on_answer(answer, ledger.tally());
  };
  pipeline.run([&] { return ledger.next(); }, take);
  ledger.close();
  return ledger.tally();
}

}  // namespace netc
