#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace netc::caffe {

// The fields that a layer sets as a JSON object, without its name, type, connections and weights.
std::string parameters_json(const google::protobuf::Message& layer);

}  // namespace netc::caffe
