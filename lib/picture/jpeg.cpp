#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
//
#include <jpeglib.h>
//
#include <jerror.h>

#include <array>
#include <csetjmp>

#include "base/error.h"
#include "picture/codecs.h"

namespace netc {
namespace {

constexpr int kMostScans = 200;  // Encoders write about ten. Each costs a pass over the picture, however few its bytes.
constexpr Index kCmykChannels = 4;

// Adobe's programs, which write nearly all such files, store the inks inverted.
Picture from_cmyk(const Picture& inks) {
  Picture result(inks.size, 3);
  for (Index i = 0; i < inks.size.area(); ++i) {
    const std::uint8_t* ink = &inks.bytes[kCmykChannels * i];
    for (Index c = 0; c < 3; ++c) result.bytes[3 * i + c] = ink[3] - ((255 - ink[c]) * ink[3] >> 8);
  }
  return result;
}

// libjpeg leaves by a long jump when it fails, so all that needs a destructor is a member.
class JpegReader {
 public:
  JpegReader() {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = stop;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&info_); }

  StoredPicture read(std::string_view bytes, bool gray) {
    if (setjmp(exit_) != 0) refuse();
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    check_size({info_.image_width, info_.image_height});
    keep_exif();
    if (gray && info_.out_color_space == JCS_RGB) info_.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&info_);
    read_rows();
    if (result_.picture.channels == kCmykChannels) result_.picture = from_cmyk(result_.picture);
    return std::move(result_);
  }

 private:
  [[noreturn]] static void stop(j_common_ptr info) {
    std::longjmp(static_cast<JpegReader*>(info->client_data)->exit_, 1);
  }

  // After these warnings libjpeg would go on, and make up the pixels that it lacks. The others lose nothing.
  static void on_message(j_common_ptr info, int level) {
    const int code = info->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
        code != JWRN_NOT_SEQUENTIAL) {
      stop(info);
    }
  }

  static void on_progress(j_common_ptr info) {
    if (static_cast<JpegReader*>(info->client_data)->info_.input_scan_number > kMostScans) stop(info);
  }

  [[noreturn]] void refuse() {
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (info_.input_scan_number > kMostScans) {
      fail(ErrorKind::kInput, "this JPEG is past the limit of {} scans; save it again", kMostScans);
    }
    if (errors_.msg_code == JWRN_JPEG_EOF) fail(ErrorKind::kInput, "this JPEG is cut off; copy or download it again");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
    fail(ErrorKind::kInput, "this JPEG cannot be read ({}); copy or save it again", message.data());
  }

  void keep_exif() {
    for (auto* marker = info_.marker_list; marker != nullptr && result_.exif.empty(); marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (data.starts_with(kExifPrefix)) result_.exif = data;
    }
  }

  void read_rows() {
    if (info_.out_color_space == JCS_UNKNOWN) {
      fail(ErrorKind::kInput, "this JPEG has {} channels of no known colours; save it again", info_.num_components);
    }
    result_.picture = Picture({info_.output_width, info_.output_height}, info_.output_components);
    for (Index y = 0; y < result_.picture.size.height; ++y) rows_.push_back(result_.picture.at(0, y));
    while (info_.output_scanline < info_.output_height) {
      jpeg_read_scanlines(&info_, &rows_[info_.output_scanline], info_.output_height - info_.output_scanline);
    }
  }

  jpeg_decompress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf exit_{};
  std::vector<JSAMPROW> rows_;
  StoredPicture result_;
};

}  // namespace

StoredPicture decode_jpeg(std::string_view bytes, bool gray) { return JpegReader().read(bytes, gray); }

}  // namespace netc
