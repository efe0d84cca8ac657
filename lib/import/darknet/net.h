#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "darknet/config.h"
#include "darknet/weights.h"
#include "graph/builder.h"

namespace netc::darknet {

inline constexpr std::string_view kInputName = "data";

// Each is named after the layer that gives it.
struct Blob {
  std::string name;
  ValueId value = 0;
  bool is_pooled = false;  // It has one pixel or none, at every size of the input.
  Index classes = 0;       // Of a head, whose blob is N x boxes x (5 + classes).
  Values weights;          // Of a convolutional section, and then those of its batch normalization.
};

// A cfg as a graph whose weights are only shapes, and whose outputs are not yet chosen.
// A section becomes one layer or several: "conv_0", "bn_0" and "leaky_1".
class Net {
 public:
  // It records each section's failure, and goes on.
  Net(std::vector<Section> sections, const std::string& file, bool has_transposed_weights);

  Graph graph;  // With the net's own outputs.
  Weights weights;
  std::map<std::string, ValueId, std::less<>> blobs;
  std::vector<Error> errors;
  std::vector<Diagnostic> warnings;
  bool is_letterboxed = false;
  bool is_detector = false;
  const bool is_transposed;

  // The rest is for the lowering of the current section.

  Blob input() const { return {std::string(kInputName), graph.inputs[0].value}; }
  // The result of the section before, or the input.
  Blob previous() const;
  // That of an earlier section, by its number or, if that is negative, by its distance.
  Blob earlier(Index section) const;
  // Those that the key lists. Throws if there are none.
  std::vector<Blob> listed(std::string_view key);

  // With the section's number or, as in OpenCV, the next one for what follows its main layers.
  std::string numbered(std::string_view stem) const { return fmt::format("{}_{}", stem, number_); }

  // Starts a layer, whose nodes the builder appends. It has the section's type and keys, unless it has a `type`.
  Builder begin(std::string name, const std::vector<Blob>& inputs, std::string_view type = {},
                std::string parameters = {});
  Blob end(ValueId value);

 private:
  void add_input();
  Blob lower_section();
  void add_outputs();
  Section& section() { return sections_[results_.size() + 1]; }

  std::vector<Section> sections_;
  std::vector<std::optional<Blob>> results_;  // Unset for a section that failed.
  Index number_ = 0;
  bool reads_pooled_ = false;
};

// The limit bounds the constants that lowering makes before it has seen any weights.
void require_channels(Index channels);

// The blob as N x C x H x W, which a connected layer's is not.
ValueId as_image(Builder& b, const Blob& blob);

}  // namespace netc::darknet
