#include "image/picture_file.h"

#include <array>

#include "image/raw_video.h"
#include "support/catch.h"
#include "support/pictures.h"

namespace netc::test {
namespace {

constexpr int kGray = 0;  // PNG's colour types.
constexpr int kRgb = 2;
constexpr int kPalette = 3;
constexpr int kGrayAlpha = 4;
constexpr int kRgba = 6;

Bytes pixels_of(const PngContents& contents, Index channels = 0) {
  return decode_picture(png_file(contents), channels).bytes;
}

void check_near(const Picture& got, const Picture& expected) {
  REQUIRE(got.size == expected.size);
  REQUIRE(got.channels == expected.channels);
  CHECK(std::ranges::equal(got.bytes, expected.bytes, [](int a, int b) { return std::abs(a - b) <= 2; }));
}

TEST_CASE("every kind of PNG gives its 8-bit colours, without alpha") {
  CHECK(pixels_of({{2, 1}, kGray, 8, {7, 200}}) == Bytes{7, 200});
  CHECK(pixels_of({{2, 1}, kGray, 8, {7, 200}}, 3) == Bytes{7, 7, 7, 200, 200, 200});
  CHECK(pixels_of({{3, 1}, kGray, 1, {0b1010'0000}}) == Bytes{255, 0, 255});
  CHECK(pixels_of({{2, 1}, kGray, 16, {0x12, 0xFF, 0xFE, 0}}) == Bytes{0x12, 0xFE});
  CHECK(pixels_of({{1, 1}, kGrayAlpha, 8, {9, 0}}) == Bytes{9});
  CHECK(pixels_of({{1, 1}, kRgba, 16, {1, 9, 2, 9, 3, 9, 0, 9}}) == Bytes{1, 2, 3});
  CHECK(pixels_of({{2, 1}, kPalette, 4, {0x10}, {1, 2, 3, 4, 5, 6}}) == Bytes{4, 5, 6, 1, 2, 3});
  CHECK(pixels_of({{3, 1}, kRgb, 8, {255, 0, 0, 0, 255, 0, 0, 0, 255}}, 1) == Bytes{76, 150, 29});
  const Picture noise = noise_picture({13, 11}, 3, 1);
  CHECK(pixels_of({.size = noise.size, .color_type = kRgb, .rows = noise.bytes, .interlaced = true}) == noise.bytes);
  CHECK(decode_picture(encode_png(noise)).bytes == noise.bytes);
}

TEST_CASE("every kind of JPEG gives its colours") {
  const Size size{19, 10};
  const Picture orange = plain_picture(size, {250, 120, 10});
  const bool progressive = GENERATE(false, true);
  check_near(decode_picture(jpeg_file(orange, progressive)), orange);
  check_near(decode_picture(jpeg_file(orange, progressive), 1), plain_picture(size, {146}));
  check_near(decode_picture(jpeg_file(plain_picture(size, {90}), progressive), 3), plain_picture(size, {90, 90, 90}));
  check_near(decode_picture(jpeg_file(plain_picture(size, {250, 120, 10, 128}), progressive)),
             plain_picture(size, {125, 60, 5}));
}

TEST_CASE("a picture is turned upright by its EXIF orientation") {
  const Picture stored = picture_of({3, 2}, {10, 50, 90, 130, 170, 210});
  const std::vector<Bytes> shown = {{10, 50, 90, 130, 170, 210}, {90, 50, 10, 210, 170, 130},
                                    {210, 170, 130, 90, 50, 10}, {130, 170, 210, 10, 50, 90},
                                    {10, 130, 50, 170, 90, 210}, {130, 10, 170, 50, 210, 90},
                                    {210, 90, 170, 50, 130, 10}, {90, 210, 50, 170, 10, 130}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    CAPTURE(orientation);
    const Picture expected = picture_of(orientation < 5 ? Size{3, 2} : Size{2, 3}, shown[orientation - 1]);
    check_near(decode_picture(jpeg_file(stored, false, exif_with(orientation))), expected);
    check_near(decode_picture(png_file({.size = stored.size, .rows = stored.bytes, .exif = exif_with(orientation)}), 3),
               with_channels(expected, 3));
  }
  const Picture wide = noise_picture({150, 3}, 1, 1);
  const Picture turned = decode_picture(png_file({.size = wide.size, .rows = wide.bytes, .exif = exif_with(6)}));
  CHECK(pixels_of({.size = turned.size, .rows = turned.bytes, .exif = exif_with(8)}) == wide.bytes);
  check_near(decode_picture(jpeg_file(stored, false, exif_with(9))), stored);
  check_near(decode_picture(jpeg_file(stored, false, "junk")), stored);
}

TEST_CASE("a picture that is cut off anywhere is refused, and one with any byte changed does no harm") {
  const Picture noise = noise_picture({9, 9}, 3, 2);
  for (const std::string& file : {jpeg_file(noise, false, exif_with(6)), jpeg_file(noise, true), encode_png(noise)}) {
    for (std::size_t at = 0; at + 2 < file.size(); ++at) {
      CAPTURE(at);
      CHECK_THROWS_AS(decode_picture(file.substr(0, at)), Error);
      std::string damaged = file;
      damaged[at] ^= 1;
      try {
        const Picture picture = decode_picture(damaged, 3);
        CHECK(std::ssize(picture.bytes) == 3 * picture.size.area());
      } catch (const Error& error) {
        CHECK(error.kind() == ErrorKind::kInput);
      }
    }
    CHECK_THAT(error_of([&] { decode_picture(file.substr(0, file.size() - 20)); }), mentions("cut off"));
  }
  CHECK_THAT(error_of([] { decode_picture("GIF89a"); }), mentions("neither a JPEG nor a PNG"));
}

TEST_CASE("EXIF's orientation is read in any integer type") {
  const auto [type, width] = GENERATE(table<char, int>({{1, 1}, {6, 1}, {3, 2}, {8, 2}, {4, 4}, {9, 4}}));
  std::string exif = exif_with(0);
  exif[13] = type;
  exif[17 + width] = 6;
  CHECK(decode_picture(jpeg_file(plain_picture({3, 2}, {0}), false, exif)).size == Size{2, 3});
}

TEST_CASE("a JPEG that lacks only its end marker is read, and one that lacks data is refused") {
  const bool progressive = GENERATE(false, true);
  const int restart_rows = GENERATE(0, 1);
  const std::string file = jpeg_file(noise_picture({96, 96}, 3, 3), progressive, {}, restart_rows);
  const std::string end = "\xFF\xD9";
  const std::string data = file.substr(0, file.size() - end.size());
  const std::string padding(100, '\0');
  const std::array wholes{data, data + '\xFF', data + padding, data + padding + end, file + padding};
  for (const std::string& whole : wholes) CHECK(decode_picture(whole).bytes == decode_picture(file).bytes);

  const auto check_refused = [](const std::string& damaged) { CHECK_THROWS_AS(decode_picture(damaged), Error); };
  for (const std::size_t lost : {std::size_t{40}, data.size() / 20, data.size() / 2}) {
    CAPTURE(progressive, restart_rows, lost);
    const std::string zeroed = data.substr(0, data.size() - lost) + std::string(lost, '\0');
    check_refused(zeroed);
    if (!progressive || lost > 40) check_refused(zeroed + end);  // A few zeros in a refining scan make a valid file.
    check_refused(zeroed + padding);
  }
  check_refused(std::string(file).replace(file.size() / 2, 2048, 2048, '\0'));
  const std::string but_last_scan = file.substr(0, file.rfind("\xFF\xDA"));
  check_refused(but_last_scan);
  check_refused(but_last_scan + end);
}

TEST_CASE("a flat JPEG with optimised tables is read despite stray bytes, and refused with a hole") {
  const bool progressive = GENERATE(false, true);
  const int detail_row = GENERATE(0, 240, 472);
  CAPTURE(progressive, detail_row);
  Picture image = plain_picture({640, 480}, {90});
  const Picture detail = noise_picture({128, 8}, 1, 4);
  for (Index y = 0; y < 8; ++y) std::copy_n(detail.at(0, y), 128, image.at(0, detail_row + y));
  const std::string file = jpeg_file(image, progressive, {}, 0, true);
  REQUIRE(file.find(std::string(64, '\0')) != std::string::npos);
  for (const std::size_t stray : {1, 20, 1000})
    CHECK(decode_picture(std::string(file).insert(file.size() - 2, stray, 'x')).bytes == decode_picture(file).bytes);

  if (progressive) return;
  const std::size_t in_detail = file.find_first_not_of('\0', file.rfind("\xFF\xDA") + 64) + 100;
  CHECK_THROWS_AS(decode_picture(std::string(file).replace(in_detail, 512, 512, '\0')), Error);
}

TEST_CASE("a PNG that tells its gamma gives the grey of linear light") {
  const Picture colours = picture_of({3, 1}, {255, 0, 0, 0, 255, 0, 0, 0, 255});
  // 255 * weight ^ (1 / 2.2). Our own files have an sRGB chunk.
  check_near(decode_picture(encode_png(colours), 1), picture_of({3, 1}, {147, 200, 95}));
}

TEST_CASE("an absurd size is refused from the header") {
  std::string file = jpeg_file(plain_picture({8, 8}, {0}));
  file.replace(file.find("\xFF\xC0") + 5, 4, "\xEA\x60\xEA\x60");
  CHECK_THAT(error_of([&] { decode_picture(file); }), mentions("60000x60000") && mentions("limit"));
}

TEST_CASE("raw frames come as RGB or grey, and a part of one is an error") {
  const auto first_frame = [](Bytes bytes, Size size, PixelFormat format, std::optional<ColorRange> range = {}) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fmemopen(bytes.data(), bytes.size(), "r"),
                                                                 std::fclose);
    RawVideo video(stream.get(), size, format, range);
    Picture picture = video.next().value();
    CHECK_FALSE(video.next().has_value());
    return picture;
  };
  CHECK(first_frame({1, 2, 3}, {1, 1}, PixelFormat::kRgb24).bytes == Bytes{1, 2, 3});
  CHECK(first_frame({1, 2, 3}, {1, 1}, PixelFormat::kBgr24).bytes == Bytes{3, 2, 1});
  CHECK(first_frame({1, 2, 3}, {3, 1}, PixelFormat::kGray).bytes == Bytes{1, 2, 3});
  // Black, white and red; an odd width has its own chroma for the last column.
  check_near(first_frame({16, 235, 81, 128, 90, 128, 240}, {3, 1}, PixelFormat::kYuv420p, ColorRange::kTv),
             picture_of({3, 1}, {0, 0, 0, 255, 255, 255, 255, 0, 0}));
  const Bytes full = {16, 235, 76, 128, 85, 128, 255};
  const Picture unstretched = picture_of({3, 1}, {16, 16, 16, 235, 235, 235, 255, 0, 0});
  check_near(first_frame(full, {3, 1}, PixelFormat::kYuv420p, ColorRange::kPc), unstretched);
  check_near(first_frame(full, {3, 1}, PixelFormat::kYuvj420p), unstretched);
  CHECK_THAT(error_of([&] { first_frame(full, {3, 1}, PixelFormat::kYuv420p); }), mentions("--color-range"));
  CHECK_THAT(error_of([&] { first_frame({1, 2}, {1, 1}, PixelFormat::kRgb24); }), mentions("2 bytes into a frame"));
}

}  // namespace
}  // namespace netc::test
