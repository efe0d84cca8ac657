#pragma once

namespace netc::app {

void print_devices(bool as_json);

}  // namespace netc::app
