#include "caffe/read/stored_blob.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/bytes.h"
#include "base/file_mapping.h"
#include "base/half.h"
#include "caffe.pb.h"
#include "caffe/read/wire.h"
#include "importer/messages.h"

namespace netc::caffe {
namespace {

using Proto = pb::BlobProto;

constexpr std::size_t kChunkBytes = 4 << 20;
constexpr std::size_t kWorthReleasing = 64 << 10;
constexpr Index kBandRows = 64;  // Transposed at a time.

// Gives the end of what it wrote.
float* convert(std::string_view bytes, Index value_bytes, float* out) {
  const Index count = std::ssize(bytes) / value_bytes;
  if (value_bytes == sizeof(float)) {
    std::memcpy(out, bytes.data(), count * sizeof(float));
  } else {
    for (Index i = 0; i < count; ++i) {
      const char* value = bytes.data() + i * value_bytes;
      out[i] = value_bytes == sizeof(double) ? static_cast<float>(read_unaligned<double>(value))
                                             : half_to_float(read_unaligned<std::uint16_t>(value));
    }
  }
  return out + count;
}

// Writes each column of the band as a run of `height` values, the runs being `stride` apart.
void copy_as_columns(const float* band, Index height, Index width, float* out, Index stride) {
  constexpr Index kTileWidth = 16;  // A cache line. The tile spares the cache the strides, which are often powers of 2.
  std::array<std::array<float, kBandRows>, kTileWidth> tile{};
  for (Index left = 0; left < width; left += kTileWidth) {
    const Index count = std::min(kTileWidth, width - left);
    for (Index row = 0; row < height; ++row) {
#pragma GCC unroll 16
      for (Index i = 0; i < count; ++i) tile[i][row] = band[row * width + left + i];
    }
    for (Index i = 0; i < count; ++i) std::copy_n(tile[i].data(), height, out + (left + i) * stride);
  }
}

}  // namespace

StoredBlob::StoredBlob(std::string_view bytes, bool is_mapped) : bytes_(bytes), is_mapped_(is_mapped) {
  Shape legacy;
  std::array<Index, Proto::kRawDataFieldNumber + 1> sizes{};  // By field.
  std::uint64_t raw_type = Proto::DOUBLE;
  kWire.for_each_field(bytes, [&](const WireField& field) {
    if (field.number < std::ssize(sizes)) sizes[field.number] += std::ssize(field.payload);
    if (field.is_varint && field.number <= Proto::kWidthFieldNumber) {
      legacy.resize(4);
      legacy[field.number - 1] = static_cast<std::int32_t>(field.varint);
    }
    if (field.is_varint && field.number == Proto::kRawDataTypeFieldNumber) raw_type = field.varint;
    if (!field.is_block(Proto::kShapeFieldNumber)) return;
    kWire.for_each_field(field.payload, [&](const WireField& dims) {
      if (dims.number != pb::BlobShape::kDimFieldNumber) return;
      kWire.for_each_varint(dims, [&](std::uint64_t size) {
        require(std::ssize(shape_) < kMaxRank, "a stored blob is past the limit of {} axes", kMaxRank);
        shape_.push_back(static_cast<Index>(size));
      });
    });
  });
  if (!legacy.empty()) shape_ = legacy;

  const Index raw_bytes = raw_type == Proto::DOUBLE    ? 8
                          : raw_type == Proto::FLOAT   ? 4
                          : raw_type == Proto::FLOAT16 ? 2
                                                       : 0;
  // Of those that hold anything, the last wins.
  for (const auto& [field, value_bytes] : {std::pair<int, Index>{Proto::kRawDataFieldNumber, raw_bytes},
                                           {Proto::kDataFieldNumber, sizeof(float)},
                                           {Proto::kDoubleDataFieldNumber, sizeof(double)}}) {
    if (sizes[field] == 0 && values_field_ != 0) continue;
    values_field_ = field;
    value_bytes_ = value_bytes;
    total_bytes_ = sizes[field];
  }
}

void StoredBlob::require_size(const Shape& shape) const {
  check_shape(shape);
  require(value_bytes_ != 0, "its weights are stored as integers; save them as floating-point numbers");
  require(total_bytes_ == element_count(shape) * value_bytes_,
          "a blob of shape {} holds {} values instead of {}; the weights are damaged, so save or fetch them again",
          to_string(shape), total_bytes_ / value_bytes_, element_count(shape));
}

void StoredBlob::for_each_piece(const std::function<void(std::string_view)>& take) const {
  kWire.for_each_field(bytes_, [&](const WireField& field) {
    if (field.number != values_field_) return;
    require(std::ssize(field.payload) % value_bytes_ == 0,
            "a blob holds part of a value; save or fetch the weights again");
    for (std::size_t start = 0; start < field.payload.size(); start += kChunkBytes) {
      const std::string_view chunk = field.payload.substr(start, kChunkBytes);
      take(chunk);
      // Otherwise the file would stay resident beside its copy.
      if (is_mapped_ && chunk.size() >= kWorthReleasing) FileMapping::release(chunk);
    }
  });
}

Tensor StoredBlob::read(const Shape& shape) const {
  require_size(shape);
  Tensor tensor = Tensor::uninitialized(shape);
  float* out = tensor.writable().data();
  for_each_piece([&](std::string_view piece) { out = convert(piece, value_bytes_, out); });
  return tensor;
}

Tensor StoredBlob::read_transposed(const Shape& shape) const {
  require_size(shape);
  const Index rows = shape[0];
  const Index columns = shape[1];
  Tensor tensor = Tensor::uninitialized({columns, rows});
  std::vector<float> band(std::min(kBandRows, rows) * columns);
  Index top = 0;
  Index filled = 0;
  for_each_piece([&](std::string_view piece) {
    while (!piece.empty()) {
      const Index height = std::min(kBandRows, rows - top);
      const std::string_view part = piece.substr(0, (height * columns - filled) * value_bytes_);
      filled = convert(part, value_bytes_, band.data() + filled) - band.data();
      piece.remove_prefix(part.size());
      if (filled < height * columns) continue;
      copy_as_columns(band.data(), height, columns, tensor.writable().data() + top, rows);
      top += height;
      filled = 0;
    }
  });
  return tensor;
}

}  // namespace netc::caffe
