find_package(hwy REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_library(EXIF_LIBRARY exif REQUIRED)
find_path(EXIF_INCLUDE_DIR libexif/exif-data.h REQUIRED)
find_path(STB_INCLUDE_DIR stb_easy_font.h PATH_SUFFIXES stb REQUIRED)
netc_quick_library(jpeg ${JPEG_LIBRARY_RELEASE})
netc_quick_library(zlib ${ZLIB_LIBRARY_RELEASE})
netc_quick_library(png ${PNG_LIBRARY_RELEASE} netc::zlib)
netc_quick_library(exif ${EXIF_LIBRARY})
netc_library(image PUBLIC netc::data PRIVATE netc::jpeg netc::png netc::exif hwy::hwy)
target_include_directories(netc_image SYSTEM PRIVATE ${JPEG_INCLUDE_DIRS} ${PNG_INCLUDE_DIRS}
  ${EXIF_INCLUDE_DIR} ${STB_INCLUDE_DIR})

# Their loops are vectorised only at this level.
set_source_files_properties(simd/bilinear.cpp preprocessor.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
# Only AVX2 gains them much over the compiler's default.
target_compile_definitions(netc_image PRIVATE HWY_DISABLE_PCLMUL_AES
  "HWY_DISABLED_TARGETS=(~(HWY_AVX2|HWY_EMU128|HWY_SCALAR))")
