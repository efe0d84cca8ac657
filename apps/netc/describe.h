#pragma once

#include <string>

#include "api/model_data.h"

// What several commands say of a model.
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

}  // namespace netc::app
