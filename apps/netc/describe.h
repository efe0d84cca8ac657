#pragma once

#include <string>

#include "api/model_data.h"
#include "convert/batch.h"

// What the commands say of a model, or of a batch.
namespace netc::app {

// "1,234,567", and nothing for 0.
std::string grouped(Index number);

// "1.2 kB" or "3.4 MB".
std::string in_units(Index bytes);

// A line for each input and output.
std::string describe_ports(const Model& model);

// What netrun would do to an image, or why it would refuse one. Empty for a net that is not made for images.
std::string describe_preprocessing(const Model& model);

// A line for that and one for the labels, as far as there are any.
std::string describe_images(const Model& model);

std::string batch_json(const std::vector<BatchEntry>& entries);

// A test case for each model, in the XML that CI servers show.
std::string batch_junit(const std::vector<BatchEntry>& entries);

}  // namespace netc::app
