#pragma once

#include <string>
#include <vector>

#include "formats/formats.h"
#include "support/catch.h"
#include "support/tensors.h"

// Ways to write small Caffe files. Expected values are worked out from Caffe's rules, not recorded from this code.
namespace netc::test {

// The wire format, by hand, so that the tests do not share the schema's mistakes.
std::string varint_field(int number, std::uint64_t value);
std::string block_field(int number, std::string_view payload);
std::string shape_field(const Shape& shape);
std::string stored_blob(const Tensor& tensor);
// A layer of the current generation. `more` is any of its other fields.
std::string stored_layer(std::string_view name, const std::vector<Tensor>& blobs, std::string_view more = {});

// Text: an Input layer, a layer whose top has its name, and a layer that works in place.
std::string input(std::string_view name, const Shape& shape);
inline std::string two_values() { return input("x", {1, 2}); }
std::string layer(std::string_view name, std::string_view type, const std::vector<std::string>& bottoms,
                  std::string_view more = {});
std::string in_place(std::string_view name, std::string_view type, std::string_view blob, std::string_view more = {});

// Either file is left out if it is empty.
struct NetFiles {
  std::string prototxt;
  std::string caffemodel;
  ModelOptions options;
  WeightsMode weights = WeightsMode::kValues;

  Import import() const;
  Findings check() const;
  std::string error() const;
  // On the reference. Fails the test unless fusion leaves the results as they are.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs) const;
};

// One layer "y", with a bottom for each input and as many tops as it is expected to have.
void check_layer(std::string_view type, std::string_view parameters, const std::vector<Tensor>& inputs,
                 const std::vector<Tensor>& expected, const std::vector<Tensor>& weights = {});

std::vector<std::string> names_of(const std::vector<Port>& ports);

}  // namespace netc::test
