#pragma once

// The whole C++ API.
#include "netc/backward.h"
#include "netc/detector.h"
#include "netc/model.h"
#include "netc/net_builder.h"
#include "netc/optimize.h"
#include "netc/picture_input.h"
#include "netc/session.h"
#include "netc/version.h"
