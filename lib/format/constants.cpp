#include "format/constants.h"

#include <array>

#include "base/bytes.h"
#include "base/compact_values.h"
#include "format/header.h"
#include "netc.pb.h"

namespace netc::stored {
namespace {

// The array at `offset`, which then moves past it and its padding.
template <class T>
std::span<const T> take_array(std::string_view weights, std::uint64_t& offset, std::uint64_t count) {
  const std::uint64_t size = count * sizeof(T);
  if (offset % kAlignment != 0 || offset > weights.size() || size > weights.size() - offset) {
    fail(ErrorKind::kModel, "a constant lies outside its weights; convert the model again");
  }
  const auto* array = reinterpret_cast<const T*>(weights.data() + offset);
  offset += size + padding_after(size).size();
  return {array, count};
}

}  // namespace

void ConstantWriter::store(const Tensor& constant, Value& value) {
  if (!constant.has_values()) fail(ErrorKind::kModel, "a model without weights cannot be saved");
  value.set_offset(size_);
  value.set_halves(holds_halves(constant));
  if (is_sparse(constant)) {
    value.set_nonzeros(TensorStorage::compact(constant)->count());
    append(bytes_of(std::span(TensorStorage::compact(constant)->starts)));
    append(bytes_of(std::span(TensorStorage::compact(constant)->columns)));
  }
  append(stored_numbers(constant));
  static constexpr std::array<char, CompactValues::kSlackBytes> kSlack{};
  if (is_sparse(constant)) append({kSlack.data(), kSlack.size()});
}

void ConstantWriter::append(std::string_view array) {
  parts_.insert(parts_.end(), {array, padding_after(array.size())});
  size_ += array.size() + parts_.back().size();
}

Tensor ConstantReader::load(const Value& value, const Shape& shape) {
  std::uint64_t offset = value.offset();
  std::uint64_t count = element_count(shape);
  if (!value.halves() && !value.has_nonzeros())
    return Tensor::view(shape, take_array<float>(weights_, offset, count).data(), owner_);

  CompactValues compact{.halves = value.halves(), .owner = owner_};
  if (value.has_nonzeros()) {
    // Their indices are all checked, so matrices that shared them could make a small file take any time.
    if (shape.size() != 2 || offset < sparse_end_)
      fail(ErrorKind::kModel, "a sparse constant is no matrix, or overlaps another; convert the model again");
    count = value.nonzeros();
    const auto starts = take_array<std::uint32_t>(weights_, offset, shape[0] * segments_in_row(shape) + 1);
    compact.starts.assign(starts.begin(), starts.end());
    const auto columns = take_array<std::uint16_t>(weights_, offset, count);
    compact.columns.assign(columns.begin(), columns.end());
    sparse_end_ = offset;
  }
  compact.numbers = bytes_of(take_array<char>(weights_, offset, count * compact.number_bytes()));
  if (compact.is_sparse()) take_array<char>(weights_, offset, CompactValues::kSlackBytes);
  return TensorStorage::from_compact(shape, std::move(compact));
}

}  // namespace netc::stored
