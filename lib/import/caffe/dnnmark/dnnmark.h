#pragma once

#include "caffe/layer_types.h"
#include "caffe/read/net.h"

// DNNMark's configuration files, which describe layers to be timed. They take a prototxt's place.
namespace netc::caffe::dnnmark {

// Whether the first line that is no comment is the section that such a file starts with.
bool starts_as_configuration(std::string_view bytes);

// Each layer's parameters are all of its section's keys, with the defaults filled in.
Net read(const Files& files);

// Null if there is no section of that name.
const LayerType* find_layer_type(std::string_view section);

}  // namespace netc::caffe::dnnmark
