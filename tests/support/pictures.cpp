#include "support/pictures.h"

#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
//
#include <jpeglib.h>
#include <png.h>

#include <cstdlib>
#include <random>

namespace netc::test {

Picture picture_of(Size size, const Bytes& bytes) {
  Picture picture(size, std::ssize(bytes) / size.area());
  picture.bytes = bytes;
  return picture;
}

Picture plain_picture(Size size, const Bytes& pixel) {
  Bytes bytes;
  for (Index i = 0; i < size.area(); ++i) bytes.insert(bytes.end(), pixel.begin(), pixel.end());
  return picture_of(size, bytes);
}

Picture noise_picture(Size size, Index channels, std::uint32_t seed) {
  Picture picture(size, channels);
  std::mt19937 bits(seed);
  for (std::uint8_t& byte : picture.bytes) byte = bits() >> 24U;
  return picture;
}

std::string exif_with(int orientation) {
  using namespace std::string_literals;
  return "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s + static_cast<char>(orientation) + "\0\0\0\0\0\0"s;
}

std::string jpeg_file(const Picture& picture, bool progressive, const std::string& exif, int restart_rows,
                      bool optimized) {
  jpeg_compress_struct info{};
  jpeg_error_mgr errors{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* buffer = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &buffer, &size);
  info.image_width = picture.size.width;
  info.image_height = picture.size.height;
  info.input_components = static_cast<int>(picture.channels);
  info.in_color_space = picture.channels == 1 ? JCS_GRAYSCALE : picture.channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, 100, TRUE);
  info.restart_in_rows = restart_rows;
  info.optimize_coding = optimized ? TRUE : FALSE;
  if (progressive) jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  const std::string marker = std::string("Exif\0\0", 6) + exif;
  if (!exif.empty())
    jpeg_write_marker(&info, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(marker.data()), marker.size());
  for (Index y = 0; y < picture.size.height; ++y) {
    auto* row = const_cast<JSAMPROW>(picture.at(0, y));
    jpeg_write_scanlines(&info, &row, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::string file(reinterpret_cast<char*>(buffer), size);
  std::free(buffer);
  return file;
}

std::string png_file(PngContents contents) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<char*>(bytes), count);
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  png_set_IHDR(png, info, contents.size.width, contents.size.height, contents.depth, contents.color_type,
               contents.interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE, 0, 0);
  if (!contents.palette.empty()) {
    png_set_PLTE(png, info, reinterpret_cast<png_colorp>(contents.palette.data()),
                 static_cast<int>(contents.palette.size() / 3));
    const png_byte transparent = 0;
    png_set_tRNS(png, info, &transparent, 1, nullptr);
  }
  if (!contents.exif.empty())
    png_set_eXIf_1(png, info, contents.exif.size(), reinterpret_cast<png_bytep>(contents.exif.data()));
  std::vector<png_bytep> rows;
  rows.reserve(contents.size.height);
  for (Index y = 0; y < contents.size.height; ++y)
    rows.push_back(&contents.rows[y * contents.rows.size() / contents.size.height]);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

}  // namespace netc::test
