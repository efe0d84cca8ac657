#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
//
#include <jpeglib.h>
//
#include <jerror.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <optional>
#include <span>
#include <utility>

#include "base/error.h"
#include "image/codecs.h"

namespace netc {
namespace {

constexpr int kMostScans = 200;  // Encoders write about ten. Each costs a pass over the picture, however few its bytes.
constexpr Index kCmykChannels = 4;
constexpr std::string_view kEndMarker = "\xFF\xD9";
constexpr std::string_view kScanMarker = "\xFF\xDA";
constexpr int kLeastHole = 32;  // Zeros in a row. A Huffman table has fewer, and so has what libjpeg reads ahead.
// A lost disk sector that passes for flat blocks displaces about this many blocks, each of a byte or more.
constexpr std::size_t kLeastDisplacedBytes = 2048;

[[noreturn]] void refuse_missing_data() {
  fail(ErrorKind::kInput, "this JPEG is cut off, or a part of it is missing; copy or download it again");
}

bool has_zero_run(std::string_view bytes) { return !std::ranges::search_n(bytes, kLeastHole, '\0').empty(); }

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
    ends_in_zeros_ = bytes.ends_with(std::string_view("\0\0", 2));
    if (setjmp(exit_) == 0) decode(bytes, gray);
    if (lacks_data_ || (!has_all_rows_ && lacks_end_marker_)) refuse_missing_data();
    if (!has_all_rows_) refuse();
    if (result_.picture.channels == kCmykChannels) result_.picture = from_cmyk(result_.picture);
    return std::move(result_);
  }

 private:
  void decode(std::string_view bytes, bool gray) {
    jpeg_create_decompress(&info_);
    info_.progress = &progress_;
    jpeg_mem_src(&info_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&info_, TRUE);
    if (!lacks_end_marker_) scans_ = info_.src->next_input_byte;
    check_size({info_.image_width, info_.image_height});
    keep_exif();
    if (gray && info_.out_color_space == JCS_RGB) info_.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&info_);
    if (!has_all_scans()) refuse_missing_data();
    read_rows();
    has_all_rows_ = true;
    jpeg_finish_decompress(&info_);  // Only to learn what is left over.
  }

  [[noreturn]] static void stop(j_common_ptr info) {
    std::longjmp(static_cast<JpegReader*>(info->client_data)->exit_, 1);
  }

  static void on_message(j_common_ptr info, int level) {
    if (level < 0 && !static_cast<JpegReader*>(info->client_data)->survives_warning()) stop(info);
  }

  // After most warnings libjpeg would go on, and make up the pixels that it lacks.
  bool survives_warning() {
    switch (errors_.msg_code) {
      case JWRN_JPEG_EOF:  // libjpeg supplies the marker. Only Huffman's decoder warns if that comes too early.
        lacks_end_marker_ = true;
        // A refining scan takes a bit for each coefficient, so there even zeros that fit exactly prove nothing.
        lacks_data_ = info_.arith_code != FALSE || (info_.progressive_mode != FALSE && ends_in_zeros_);
        return !lacks_data_;
      case JWRN_EXTRANEOUS_DATA:  // Cameras leave spare bytes, but so does a decoder that has lost its place.
        lacks_data_ = lacks_end_marker_ || has_read_hole();
        return !lacks_data_;
      case JWRN_JFIF_MAJOR:
      case JWRN_ADOBE_XFORM:
      case JWRN_NOT_SEQUENTIAL:
        return true;
      default:
        return false;
    }
  }

  // Whether this warning's spare bytes are left over because a stretch of zeros in their scan misled the decoder.
  bool has_read_hole() {
    if (scans_ == nullptr) return false;
    const JOCTET* start = std::exchange(scans_, info_.src->next_input_byte);
    std::string_view bytes(reinterpret_cast<const char*>(start), std::max(start, scans_) - start);
    if (const std::size_t scan = bytes.rfind(kScanMarker, bytes.size() - kScanMarker.size() - 1); scan < bytes.size())
      bytes.remove_prefix(scan);
    const std::string_view spare =
        bytes.substr(bytes.size() - std::min<std::size_t>(errors_.msg_parm.i[0], bytes.size()));
    const bool has_read_zeros = has_zero_run(bytes.substr(0, bytes.size() - spare.size()));
    if (!zeros_code_flat_blocks()) return has_read_zeros;
    // Here a hole displaces either flat blocks, which are zeros too, or many bytes of detail.
    return has_zero_run(spare) || (has_read_zeros && spare.size() >= kLeastDisplacedBytes);
  }

  // Optimised tables give the code of zeros to the commonest symbols: in a flat image, "as before" and "end of block".
  bool zeros_code_flat_blocks() const {
    if (info_.progressive_mode != FALSE || info_.arith_code != FALSE) return false;
    const auto is_flat = [&](const jpeg_component_info* component) {
      return info_.dc_huff_tbl_ptrs[component->dc_tbl_no]->huffval[0] == 0 &&
             info_.ac_huff_tbl_ptrs[component->ac_tbl_no]->huffval[0] == 0;
    };
    return std::ranges::all_of(std::span(info_.cur_comp_info).first(info_.comps_in_scan), is_flat);
  }

  // A file of several scans may end between two of them without any warning.
  bool has_all_scans() const {
    for (int c = 0; c < info_.num_components; ++c) {
      if (info_.comp_info[c].quant_table == nullptr) return false;
      if (info_.coef_bits != nullptr && std::ranges::count(info_.coef_bits[c], 0) != DCTSIZE2) return false;
    }
    return true;
  }

  static void on_progress(j_common_ptr info) {
    if (static_cast<JpegReader*>(info->client_data)->info_.input_scan_number > kMostScans) stop(info);
  }

  [[noreturn]] void refuse() {
    if (errors_.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (info_.input_scan_number > kMostScans) {
      fail(ErrorKind::kInput, "this JPEG is past the limit of {} scans; save it again", kMostScans);
    }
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
  const JOCTET* scans_ = nullptr;  // Where the coded pixels begin.
  bool ends_in_zeros_ = false;
  bool lacks_end_marker_ = false;
  bool lacks_data_ = false;
  bool has_all_rows_ = false;
  std::vector<JSAMPROW> rows_;
  StoredPicture result_;
};

std::optional<StoredPicture> try_jpeg(std::string_view bytes, bool gray) {
  try {
    return JpegReader().read(bytes, gray);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kInput) throw;  // A want of memory says nothing of the data.
    return std::nullopt;
  }
}

}  // namespace

// Zeros decode as well as any bytes do. Those at the end are padding if the picture needs none of them, and its own
// data if it needs all. If it needs only some, they stand in for data that was never written.
StoredPicture decode_jpeg(std::string_view bytes, bool gray) {
  const std::string_view data = bytes.substr(0, bytes.size() - (bytes.ends_with(kEndMarker) ? kEndMarker.size() : 0));
  const std::size_t last = data.find_last_not_of('\0');
  const std::size_t unpadded_size =
      last + (data.substr(0, last + 1).ends_with('\xFF') ? 2 : 1);  // A coded FF always has a zero after it.
  if (unpadded_size < data.size()) {
    if (auto unpadded = try_jpeg(data.substr(0, unpadded_size), gray)) return std::move(*unpadded);
    if (try_jpeg(std::string(data.substr(0, data.size() - 1)).append(kEndMarker), gray)) refuse_missing_data();
  }
  return JpegReader().read(bytes, gray);
}

}  // namespace netc
