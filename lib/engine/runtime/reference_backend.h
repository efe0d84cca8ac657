#pragma once

#include <memory>

#include "runtime/backend.h"

namespace netc {

// Runs each node in its plainest form, on one thread.
std::shared_ptr<Backend> make_reference_backend();

}  // namespace netc
