#include "image/picture_file.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/file.h"
#include "image/codecs.h"

namespace netc {
namespace {

constexpr std::string_view kJpegMagic = "\xFF\xD8\xFF";
constexpr std::string_view kPngMagic = "\x89PNG";

// From 1, which is upright, to 8.
int orientation_of(const std::string& exif) {
  if (exif.empty()) return 1;
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(exif.data()), exif.size());
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->data == nullptr || entry->size < exif_format_get_size(entry->format)) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  switch (entry->format) {  // The standard asks for a SHORT, but writers use all of these.
    case EXIF_FORMAT_BYTE:
    case EXIF_FORMAT_SBYTE:
      return entry->data[0];
    case EXIF_FORMAT_SHORT:
    case EXIF_FORMAT_SSHORT:
      return exif_get_short(entry->data, order);
    case EXIF_FORMAT_LONG:
    case EXIF_FORMAT_SLONG:
      return exif_get_slong(entry->data, order);
    default:
      return 1;
  }
}

Picture upright(Picture stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const auto [width, height] = stored.size;
  Picture result(transposed ? Size{height, width} : stored.size, stored.channels);
  constexpr Index kStrip = 64;  // So many rows of a turned picture stay in the cache.
  for (Index line = 0; line < ceil_div(width, kStrip) * height; ++line) {
    const Index y = line % height;
    const Index left = line / height * kStrip;
    for (Index x = left; x < std::min(left + kStrip, width); ++x) {
      const std::uint8_t* from = stored.at(from_right ? width - 1 - x : x, from_bottom ? height - 1 - y : y);
      std::uint8_t* to = transposed ? result.at(y, x) : result.at(x, y);
      to[0] = from[0];
      if (stored.channels == 3) std::copy_n(from + 1, 2, to + 1);
    }
  }
  return result;
}

void require_picture(std::string_view bytes) {
  if (bytes.empty()) fail(ErrorKind::kInput, "it is empty; copy or download it again");
  if (!is_picture(bytes)) fail(ErrorKind::kInput, "it is neither a JPEG nor a PNG image; convert it to one of them");
}

}  // namespace

bool is_picture(std::string_view bytes) { return bytes.starts_with(kJpegMagic) || bytes.starts_with(kPngMagic); }

Picture decode_picture(std::string_view bytes, Index channels) {
  require_picture(bytes);
  StoredPicture stored =
      bytes.starts_with(kPngMagic) ? decode_png(bytes, channels == 1) : decode_jpeg(bytes, channels == 1);
  if (channels != 0) stored.picture = with_channels(std::move(stored.picture), channels);
  return upright(std::move(stored.picture), orientation_of(stored.exif));
}

FileBytes open_picture(const std::filesystem::path& path) {
  require_picture(FileBytes::start_of(path).bytes());
  return FileBytes(path);
}

Picture read_picture(const std::filesystem::path& path, Index channels) {
  return within({path}, [&] { return decode_picture(open_picture(path).bytes(), channels); });
}

}  // namespace netc
