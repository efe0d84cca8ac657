#pragma once

// Marks what the shared library exports. C reads this file too.
#define NETC_API __attribute__((visibility("default")))
