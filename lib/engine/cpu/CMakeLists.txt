find_package(hwy REQUIRED)
netc_library(cpu PUBLIC netc::planning PRIVATE netc::passes netc::reference hwy::hwy)

# The kernels keep arrays of vectors, which the sizeless ones of SVE and RVV cannot be.
set(disabled HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)
if(NETC_SANITIZERS)
  string(APPEND disabled |HWY_SSE4)  # Highway's emulated vectors are as wide, and so reach the same addresses.
  file(STRINGS /proc/cpuinfo wide_processors REGEX avx512vl)
  if(NOT wide_processors)
    string(APPEND disabled |HWY_AVX3)  # A sanitized build is run only where it is made.
  endif()
endif()
target_compile_definitions(netc_cpu PRIVATE HWY_DISABLE_PCLMUL_AES "HWY_DISABLED_TARGETS=(${disabled})")

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Without this, a prefetch for writing is one for reading. Processors that lack it ignore it.
  target_compile_options(netc_cpu PRIVATE -mprfchw)
  # Generic tuning parks integers in vector registers and pads each bit scan, which slows these loops.
  set_source_files_properties(simd/zero_skipping_product.cpp simd/int16_product.cpp simd/quantize.cpp
    PROPERTIES COMPILE_OPTIONS -mtune=znver3)
endif()
