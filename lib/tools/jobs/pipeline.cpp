#include "jobs/pipeline.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "api/image_settings.h"
#include "base/available_memory.h"
#include "base/file.h"
#include "base/hash.h"
#include "executor/topology.h"
#include "image/picture_file.h"
#include "jobs/batching.h"
#include "jobs/ordered_queue.h"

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

// What goes wrong with one image stops no other.
void attempt(InferenceResult& result, const std::function<void()>& work) {
  try {
    work();
    return;
  } catch (const Error& error) {
    result.error = with_flags(Error(error.kind(), error.diagnostic(), {.layer = error.location().layer}));
    result.is_postponed = error.kind() == ErrorKind::kDevice;
  } catch (const std::bad_alloc&) {
    result.error = "out of memory";
    result.is_postponed = true;
  }
  result.outputs.clear();
  result.rank.reset();
}

}  // namespace

SummaryOptions options_for_results(const Model& model, SummaryOptions asked) {
  asked.labels = model.labels();
  asked.values = kMaxElements;
  return asked;
}

ImagePipeline::ImagePipeline(const Model& model, const PipelineOptions& options, Index count)
    : model_(model),
      session_options_(options.session),
      input_(only_picture_input(model.inputs())),
      preprocessor_(preprocessor_for(model, input_)),
      summary_(options.summary),
      classifier_(find_classifier(model.outputs())),
      threads_(options.session.threads > 0 ? options.session.threads : usable_cores()) {
  require_stills(preprocessor_);
  count = std::max<Index>(count, 1);
  session_options_.threads = static_cast<int>(std::max<Index>(threads_ / count, 1));
  threads_ = std::min(threads_, count);

  const Index wanted =
      options.batch > 0 ? options.batch : worthwhile_batch(internals(model).graph(), options.session.device);
  const Index batch = std::min(wanted, ceil_div(count, threads_));
  if (batch > 1 && !preprocessor_.keeps_size() && items_stay_apart(internals(model).graph(), input_, batch))
    batch_ = batch;

  session_.emplace(model, session_options_);
  if (preprocessor_.keeps_size()) return;
  std::vector<Shape> shapes = declared_shapes(model.inputs());
  shapes[input_].front() = batch_;
  session_->prepare(shapes);
}

std::string ImagePipeline::describe() const {
  return fmt::format("threads: {}; each runs on {}; batch: {}", threads_, session_->device(), batch_);
}

void ImagePipeline::run(const ImageSource& source, const std::function<void(const InferenceResult&)>& take,
                        std::string_view setup) const {
  const auto work = [&, batch = Tensor()](const std::vector<ImageEntry>& entries) mutable {
    std::shared_lock beside_others(running_);
    std::vector<InferenceResult> results = infer(entries, batch, threads_, setup);
    beside_others.unlock();
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!results[i].is_postponed) continue;
      const std::unique_lock alone(running_);
      session_.emplace(model_, session_options_);  // The old one holds the plans of every thread.
      results[i] = std::move(infer({&entries[i], 1}, batch, 1, setup).front());
    }
    return results;
  };
  run_in_order(source, batch_, threads_, work, take);
}

// A batch that is not full runs whole all the same, so that an image's result never depends on its neighbours.
std::vector<InferenceResult> ImagePipeline::infer(std::span<const ImageEntry> entries, Tensor& batch, Index threads,
                                                  std::string_view setup) const {
  std::vector<InferenceResult> results;
  results.reserve(entries.size());
  for (const ImageEntry& entry : entries) {
    const Index item = std::ssize(results);
    results.push_back({.file = entry.name, .error = entry.error, .id = entry.id, .truth = entry.truth});
    if (entry.error.empty()) attempt(results.back(), [&] { load(entry, item, batch, threads, results.back()); });
  }

  std::vector<Tensor> outputs;
  InferenceResult whole;
  if (std::ranges::any_of(results, &std::string::empty, &InferenceResult::error)) {
    attempt(whole, [&] {
      if (!session_) throw std::bad_alloc();  // It could not be renewed.
      session_->reset_state();                // No image continues another.
      outputs = session_->run(inputs_with(model_.inputs(), batch));
    });
  }
  // At its own size, an image may be one that the net cannot take. At the net's, all would fail alike.
  if (preprocessor_.keeps_size()) {
    batch = Tensor();
  } else if (!whole.error.empty() && !whole.is_postponed) {
    throw Error(ErrorKind::kModel, whole.error);
  }
  for (Index item = 0; item < std::ssize(results); ++item) {
    InferenceResult& own = results[item];
    if (own.error.empty()) {
      own.error = whole.error;
      own.is_postponed = whole.is_postponed;
    }
    if (own.error.empty()) attempt(own, [&] { read_outputs(outputs, item, own); });
    if (!setup.empty() && !own.is_postponed) attempt(own, [&] { own.line = result_json(own, setup) + '\n'; });
  }
  return results;
}

void ImagePipeline::load(const ImageEntry& entry, Index item, Tensor& batch, Index threads,
                         InferenceResult& result) const {
  const FileBytes file = open_picture(entry.path);
  const Picture picture = decode_picture(file.bytes(), preprocessor_.channels());
  result.size = picture.size;
  result.bytes = std::ssize(file.bytes());
  result.hash = hash_bytes(file.bytes());
  Shape shape = preprocessor_.shape_for(picture.size);
  const Index item_size = element_count(shape);
  shape.front() = batch_;
  if (batch.shape() != shape) {
    require_memory(threads * batch_ * item_size * Index{sizeof(float)}, "the net's inputs");
    batch = Tensor::filled(shape, 0);
  }
  preprocessor_.write(picture, batch.writable().subspan(item * item_size, item_size));
}

void ImagePipeline::read_outputs(std::span<const Tensor> outputs, Index item, InferenceResult& result) const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor own = batch_ > 1 ? item_of(outputs[i], item) : outputs[i];
    result.outputs.push_back(summarize(model_.outputs()[i], own, summary_, preprocessor_.place(result.size)));
    if (!result.truth || i != classifier_) continue;
    if (!has_score_rows(own.shape()) || own.shape().front() != 1) {
      fail(ErrorKind::kInput, "it has a label, but '{}' is {}, not one score for each class", model_.outputs()[i].name,
           to_string(own.shape()));
    }
    result.rank = rank_of(*result.truth, own.values());
  }
}

}  // namespace netc
