#include "jobs/folder_job.h"

#include "jobs/ledger.h"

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
  const PictureSet pictures(job.places, job.root);
  const PicturePipeline pipeline(model, job.pipeline, pictures.count());
  Ledger ledger(model, job, pictures);
  job.on_start(pictures, pipeline, ledger.tally());
  const auto take = [&](const Answer& answer) {
    if (answer.is_postponed) {
      ledger.postpone();
    } else {
      ledger.add(answer.line, !answer.error.empty(), answer.rank);
    }
    job.on_answer(answer, ledger.tally());
  };
  pipeline.run([&] { return ledger.next(); }, take, ledger.setup());
  ledger.close();
  return ledger.tally();
}

}  // namespace netc
