#pragma once

#include "api/model_data.h"
#include "run.h"

// The runs that give a line for each picture or frame. Each says whether all went well.
namespace netc::app {

bool run_many_pictures(const Model& model, const Paths& places, const DeviceOptions& device,
                       const Arguments& arguments);

// From standard input.
bool run_frames(Model model, const DeviceOptions& device, const Arguments& arguments);

}  // namespace netc::app
