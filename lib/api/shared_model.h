#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "api/model_data.h"

namespace netc {

class Engine;

// What the copies of a Model share.
struct SharedModel {
  static const SharedModel& of(const Model& model) { return *model.shared_; }
  Model handle() && { return Model(std::make_shared<const SharedModel>(std::move(*this))); }

  ModelData data;
  std::vector<InputInfo> inputs = data.inputs();
  std::vector<OutputInfo> outputs = data.outputs();
  // Those of its sessions. Only Engine reads this, under its lock.
  mutable std::vector<std::pair<SessionOptions, std::weak_ptr<Engine>>> engines;
};

}  // namespace netc
