#pragma once

#include <google/protobuf/message.h>

#include <nlohmann/json.hpp>

namespace netc::caffe {

// The fields that a layer sets as a JSON object, without its name, type, connections and weights.
nlohmann::ordered_json parameters_json(const google::protobuf::Message& layer);

}  // namespace netc::caffe
