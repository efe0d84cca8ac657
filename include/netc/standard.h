#pragma once

// A file that is missing ends the compilation, where #error would be followed by hundreds of others.
#if __cplusplus < 202002L
#include "this header needs -std=c++20; netc/dnn.h and netc/netc_c.h take older standards"
#endif

#include "netc/api.h"
