#pragma once

#include <functional>
#include <optional>
#include <shared_mutex>

#include "jobs/answer.h"
#include "jobs/sources.h"
#include "netc/session.h"

namespace netc {

struct PipelineOptions {
  SessionOptions session;
  SummaryOptions summary;
  Index batch = 0;  // 0 for what suits the net.
};

// With the model's labels, and all of each output's values.
SummaryOptions options_for_answers(const Model& model, SummaryOptions asked);

// Takes many pictures through a net. Each thread decodes a batch and then runs it: on the CPU beside the others, so
// that no thread ever waits for another, and on OpenCL by turns.
class PicturePipeline {
 public:
  // `count` is about how many pictures will come. Throws if the net cannot take pictures.
  PicturePipeline(const Model& model, const PipelineOptions& options, Index count);

  const Preprocessor& preprocessor() const { return preprocessor_; }
  // For people: its threads, device and batch.
  std::string describe() const;

  // `take` hears of each picture in the source's order, and is called by one thread at a time, as `source` is.
  // A picture that cannot be read or run gets an answer that says why. Several runs may go on at once.
  // One that lacks memory is tried again with nothing else running, and is postponed if it still does.
  // Unless `setup` is empty, the other answers have their lines.
  void run(const PictureSource& source, const std::function<void(const Answer&)>& take, std::string_view setup) const;

 private:
  std::vector<Answer> answer(std::span<const PictureEntry> entries, Tensor& batch, Index threads,
                             std::string_view setup) const;
  Answer answer_alone(const PictureEntry& entry, Tensor& batch, std::string_view setup) const;
  void load(const PictureEntry& entry, Index item, Tensor& batch, Index threads, Answer& answer) const;
  void read_outputs(std::span<const Tensor> outputs, Index item, Answer& answer) const;

  Model model_;
  SessionOptions session_options_;
  std::vector<InputInfo> inputs_;
  std::vector<OutputInfo> outputs_;
  std::size_t input_;
  Preprocessor preprocessor_;
  SummaryOptions summary_;
  std::optional<std::size_t> classifier_;  // The output that a list's labels are about.
  Index threads_;
  Index batch_ = 1;
  mutable std::shared_mutex running_;  // Held alone to try a picture again, which renews the session.
  mutable std::optional<Session> session_;
};

}  // namespace netc
