#pragma once

#include <functional>
#include <optional>
#include <shared_mutex>

#include "jobs/image_set.h"
#include "jobs/result_json.h"
#include "netc/session.h"

namespace netc {

struct PipelineOptions {
  SessionOptions session;
  SummaryOptions summary;
  Index batch = 0;  // 0 for what suits the net.
};

// With the model's labels, and all of each output's values.
SummaryOptions options_for_results(const Model& model, SummaryOptions asked);

// Takes many images through a net. Each thread decodes a batch and then runs it: on the CPU beside the others, so
// that no thread ever waits for another, and on OpenCL by turns.
class ImagePipeline {
 public:
  // `count` is about how many images will come. Throws if the net cannot take images.
  ImagePipeline(const Model& model, const PipelineOptions& options, Index count);

  const Preprocessor& preprocessor() const { return preprocessor_; }
  // For people: its threads, device and batch.
  std::string describe() const;

  // `take` hears of each image in the source's order, and is called by one thread at a time, as `source` is.
  // An image that cannot be read or run gets a result that says why. Several runs may go on at once.
  // One that lacks memory is tried again with nothing else running, and is postponed if it still does.
  // Unless `setup` is empty, the other results have their lines.
  void run(const ImageSource& source, const std::function<void(const InferenceResult&)>& take,
           std::string_view setup) const;

 private:
  std::vector<InferenceResult> infer(std::span<const ImageEntry> entries, Tensor& batch, Index threads,
                                     std::string_view setup) const;
  void load(const ImageEntry& entry, Index item, Tensor& batch, Index threads, InferenceResult& result) const;
  void read_outputs(std::span<const Tensor> outputs, Index item, InferenceResult& result) const;

  Model model_;
  SessionOptions session_options_;
  std::size_t input_;
  Preprocessor preprocessor_;
  SummaryOptions summary_;
  std::optional<std::size_t> classifier_;  // The output that a list's labels are about.
  Index threads_;
  Index batch_ = 1;
  mutable std::shared_mutex running_;  // Held alone to try an image again, which renews the session.
  mutable std::optional<Session> session_;
};

}  // namespace netc
