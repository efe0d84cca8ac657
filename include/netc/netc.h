#pragma once

// The whole C++ API.
#include "netc/model.h"
#include "netc/net_builder.h"
#include "netc/picture_input.h"
#include "netc/session.h"
#include "netc/version.h"
