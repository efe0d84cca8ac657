#include "netc/pictures/pipeline.h"

#include <algorithm>
#include <cmath>

#include "base/available_memory.h"
#include "base/file.h"
#include "base/hash.h"
#include "cpu/core_count.h"
#include "netc/on_threads.h"
#include "netc/pictures/batching.h"
#include "netc/pictures/relay.h"
#include "netc/pictures/settings.h"
#include "picture/picture_file.h"

namespace netc {
namespace {

// The last, since a net with auxiliary classifiers ends in its main one.
std::optional<std::size_t> find_classifier(const std::vector<OutputInfo>& outputs) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const OutputKind kind = outputs[i].kind;
    const bool is_best =
        kind == OutputKind::kProbabilities || (kind == OutputKind::kValues && (!found || outputs[*found].kind == kind));
    if (is_best && has_score_rows(outputs[i].shape)) found = i;
  }
  return found;
}

// Ties go to the lower class, as in a summary. A score that is NaN comes last.
Index rank_of(Index truth, std::span<const float> scores) {
  if (truth < 0 || truth >= std::ssize(scores)) {
    fail(ErrorKind::kInput, "its label is {}, but the net's classes are 0 to {}", truth, scores.size() - 1);
  }
  const float own = scores[truth];
  if (std::isnan(own)) return std::numeric_limits<std::int32_t>::max();
  return 1 + std::ranges::count(scores.first(truth), own) +
         std::ranges::count_if(scores, [&](float score) { return score > own; });
}

Tensor item_of(const Tensor& batch, Index item) {
  Shape shape = batch.shape();
  shape.front() = 1;
  return Tensor::view(shape, batch.data() + item * element_count(shape));
}

// What goes wrong with one picture stops no other.
void attempt(Answer& answer, const std::function<void()>& work) {
  if (!answer.error.empty()) return;
  try {
    work();
  } catch (const Error& error) {
    answer.error = Error(error.kind(), error.cause(), {.layer = error.location().layer}).what();
  } catch (const std::bad_alloc&) {
    answer.error = "out of memory";
  }
}

}  // namespace

SummaryOptions options_for_answers(const Model& model, SummaryOptions asked) {
  asked.labels = model.labels();
  asked.values = kMaxElements;
  return asked;
}

PicturePipeline::PicturePipeline(const Model& model, const PipelineOptions& options, Index count)
    : inputs_(model.inputs()),
      outputs_(model.outputs()),
      input_(only_picture_input(inputs_)),
      preprocessor_(preprocessor_for(model, input_)),
      summary_(options.summary),
      classifier_(find_classifier(outputs_)),
      threads_(options.session.threads > 0 ? options.session.threads : usable_cores()) {
  require_stills(preprocessor_);
  SessionOptions each = options.session;
  count = std::max<Index>(count, 1);
  each.threads = static_cast<int>(std::max<Index>(threads_ / count, 1));
  threads_ = std::min(threads_, count);

  const Index wanted = options.batch > 0 ? options.batch : worthwhile_batch(internals(model).graph(), each.device);
  const Index batch = std::min(wanted, ceil_div(count, threads_));
  if (batch > 1 && !preprocessor_.keeps_size() && items_stay_apart(internals(model).graph(), input_, batch))
    batch_ = batch;

  session_.emplace(model, each);
  if (preprocessor_.keeps_size()) return;
  std::vector<Shape> shapes = declared_shapes(inputs_);
  shapes[input_].front() = batch_;
  session_->prepare(shapes);
}

std::string PicturePipeline::describe() const {
  return fmt::format("threads: {}; each runs on {}; batch: {}", threads_, session_->device(), batch_);
}

void PicturePipeline::run(const PictureSource& source, const std::function<void(const Answer&)>& take) const {
  Relay relay(source, take, batch_, threads_);
  on_threads(threads_, [&] {
    Tensor batch;
    relay.serve([&](const std::vector<PictureEntry>& entries) { return answer(entries, batch); });
  });
}

// A batch that is not full runs whole all the same, so that a picture's result never depends on its neighbours.
std::vector<Answer> PicturePipeline::answer(const std::vector<PictureEntry>& entries, Tensor& batch) const {
  std::vector<Answer> answers;
  answers.reserve(entries.size());
  for (const PictureEntry& entry : entries) {
    const Index item = std::ssize(answers);
    answers.push_back({.file = entry.name, .error = entry.error, .truth = entry.truth});
    attempt(answers.back(), [&] { load(entry, item, batch, answers.back()); });
  }
  if (std::ranges::none_of(answers, &std::string::empty, &Answer::error)) return answers;

  std::vector<Tensor> outputs;
  const auto run_batch = [&] {
    session_->reset_state();  // No picture continues another.
    outputs = session_->run(inputs_with(inputs_, batch));
  };
  if (preprocessor_.keeps_size()) {
    attempt(answers.front(), run_batch);  // Its size may be one that the net cannot take.
  } else {
    run_batch();
  }
  for (Index item = 0; item < std::ssize(answers); ++item) {
    attempt(answers[item], [&] { read_outputs(outputs, item, answers[item]); });
  }
  return answers;
}

void PicturePipeline::load(const PictureEntry& entry, Index item, Tensor& batch, Answer& answer) const {
  const FileBytes file(entry.path);
  const Picture picture = decode_picture(file.bytes(), preprocessor_.channels());
  answer.size = picture.size;
  answer.bytes = std::ssize(file.bytes());
  answer.hash = hash_bytes(file.bytes());
  Shape shape = preprocessor_.shape_for(picture.size);
  const Index item_size = element_count(shape);
  shape.front() = batch_;
  if (batch.shape() != shape) {
    require_memory(threads_ * batch_ * item_size * Index{sizeof(float)}, "the net's inputs");
    batch = Tensor::filled(shape, 0);
  }
  preprocessor_.write(picture, batch.writable().subspan(item * item_size, item_size));
}

void PicturePipeline::read_outputs(std::span<const Tensor> outputs, Index item, Answer& answer) const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor own = batch_ > 1 ? item_of(outputs[i], item) : outputs[i];
    answer.outputs.push_back(summarize(outputs_[i], own, summary_, preprocessor_.place(answer.size)));
    if (!answer.truth || i != classifier_) continue;
    if (!has_score_rows(own.shape()) || own.shape().front() != 1) {
      fail(ErrorKind::kInput, "it has a label, but '{}' is {}, not one score for each class", outputs_[i].name,
           to_string(own.shape()));
    }
    answer.rank = rank_of(*answer.truth, own.values());
  }
}

}  // namespace netc
