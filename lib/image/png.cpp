#include <png.h>

#include <csetjmp>
#include <cstdlib>

#include "base/error.h"
#include "image/codecs.h"
#include "image/picture_file.h"

namespace netc {
namespace {

// libpng leaves by a long jump when it fails, so all that needs a destructor is a member.
// Its simpler interface would apply gamma, and so give other values than those that nets were trained on.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct_2(
            PNG_LIBPNG_VER_STRING, this, stop, [](png_structp, png_const_charp) {}, this, allocate, nullptr)),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  StoredPicture read(bool gray) {
    if (info_ == nullptr) throw std::bad_alloc();
    if (setjmp(png_jmpbuf(png_)) == 0) decode(gray);
    if (lacks_memory_) throw std::bad_alloc();  // Also if libpng went on, since it may have dropped the orientation.
    if (!message_.empty()) fail(ErrorKind::kInput, "this PNG is damaged ({}); copy it again", message_);
    return std::move(result_);
  }

 private:
  void decode(bool gray) {
    png_set_read_fn(png_, this, take);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours has the better message.
    png_read_info(png_, info_);
    const Size size{png_get_image_width(png_, info_), png_get_image_height(png_, info_)};
    const bool has_color = (png_get_color_type(png_, info_) & PNG_COLOR_MASK_COLOR) != 0;
    // imread leaves the grey to libpng, which mixes the colours in linear light if the file tells its gamma.
    const bool mixes = gray && has_color && png_get_valid(png_, info_, PNG_INFO_gAMA | PNG_INFO_sRGB) != 0;
    if (mixes) png_set_rgb_to_gray(png_, PNG_ERROR_ACTION_NONE, 0.299, 0.587);
    result_.picture = Picture(size, has_color && !mixes ? 3 : 1);
    png_set_expand(png_);
    png_set_strip_16(png_);
    png_set_strip_alpha(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    for (Index row = 0; row < passes * size.height; ++row) {
      png_read_row(png_, result_.picture.at(0, row % size.height), nullptr);
    }
    png_read_end(png_, info_);
    keep_exif();
  }

  static png_voidp allocate(png_structp png, png_alloc_size_t bytes) {
    void* memory = std::malloc(bytes);
    static_cast<PngReader*>(png_get_mem_ptr(png))->lacks_memory_ |= memory == nullptr;
    return memory;
  }

  static void stop(png_structp png, png_const_charp message) {
    static_cast<PngReader*>(png_get_error_ptr(png))->message_ = message;
    png_longjmp(png, 1);
  }

  static void take(png_structp png, png_bytep bytes, std::size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < count) png_error(png, "it is cut off");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(bytes), count));
  }

  void keep_exif() {
    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    if (png_get_eXIf_1(png_, info_, &size, &exif) == 0) return;
    result_.exif.assign(kExifPrefix).append(reinterpret_cast<const char*>(exif), size);
  }

  std::string_view rest_;
  std::string message_;
  bool lacks_memory_ = false;
  png_structp png_;
  png_infop info_;
  StoredPicture result_;
};

}  // namespace

StoredPicture decode_png(std::string_view bytes, bool gray) { return PngReader(bytes).read(gray); }

std::string encode_png(const Picture& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.size.width),
                  .height = static_cast<png_uint_32>(picture.size.height),
                  .format = picture.channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.bytes.data(), 0, nullptr) == 0) {
    fail(ErrorKind::kFile, "cannot make a PNG: {}", image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace netc
