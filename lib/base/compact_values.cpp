#include "base/compact_values.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/error.h"
#include "base/half.h"

namespace netc {
namespace {

constexpr Index kSegmentColumns = CompactValues::kSegmentColumns;

void require_sound(bool holds, std::string_view fault) {
  if (!holds) fail(ErrorKind::kModel, "its stored weights are malformed: {}; convert the model again", fault);
}

// Calls body(row, first column, first number, end of the numbers) for each segment.
template <class Body>
void for_each_segment(const CompactValues& values, const Shape& matrix, const Body& body) {
  const std::uint32_t* start = values.starts.data();
  for (Index row = 0; row < matrix[0]; ++row) {
    for (Index first = 0; first < matrix[1]; first += kSegmentColumns, ++start) body(row, first, start[0], start[1]);
  }
}

Index column_in_segment(std::uint16_t low_bits, Index first) { return static_cast<std::uint16_t>(low_bits - first); }

template <class Number>
Tensor tensor_of(const Shape& shape, std::vector<Number> numbers, CompactValues values = {}) {
  const std::size_t count = numbers.size();
  numbers.resize(count + CompactValues::kSlackBytes / sizeof(Number));
  const auto kept = std::make_shared<const std::vector<Number>>(std::move(numbers));
  values.halves = !std::is_same_v<Number, float>;
  values.numbers = bytes_of(std::span(kept->data(), count));
  values.owner = kept;
  return TensorStorage::from_compact(shape, std::move(values));
}

std::vector<std::uint16_t> nearest_halves(std::span<const float> floats) {
  std::vector<std::uint16_t> halves;
  halves.reserve(floats.size() + CompactValues::kSlackBytes);  // Spares a copy when the slack is added.
  std::ranges::transform(floats, std::back_inserter(halves), float_to_half);
  return halves;
}

}  // namespace

float CompactValues::number(Index index) const {
  const char* bytes = numbers.data() + index * number_bytes();
  return halves ? half_to_float(read_unaligned<std::uint16_t>(bytes)) : read_unaligned<float>(bytes);
}

void check_compact(const CompactValues& values, const Shape& shape) {
  const Index count = values.is_sparse() ? std::ssize(values.columns) : element_count(shape);
  require_sound(std::ssize(values.numbers) == count * values.number_bytes(), "their number is wrong");
  if (!values.is_sparse()) return;
  require_sound(shape.size() == 2 && element_count(shape) > 0, "only a matrix can be sparse");
  require_sound(std::ssize(values.starts) == shape[0] * segments_in_row(shape) + 1 && values.starts.front() == 0 &&
                    values.starts.back() == count && std::ranges::is_sorted(values.starts),
                "the starts of their rows are wrong");
  for_each_segment(values, shape, [&](Index /*row*/, Index first, Index begin, Index end) {
    Index previous = -1;
    bool rises = true;
    for (const std::uint16_t low_bits : std::span(values.columns).subspan(begin, end - begin)) {
      const Index column = column_in_segment(low_bits, first);
      rises &= column > previous;
      previous = column;
    }
    require_sound(rises && previous < std::min(kSegmentColumns, shape[1] - first), "a column is out of place");
  });
}

void expand_compact(const CompactValues& values, const Shape& shape, float* floats) {
  const Index count = element_count(shape);
  if (!values.is_sparse()) {
    for (Index i = 0; i < count; ++i) floats[i] = values.number(i);
    return;
  }
  std::fill_n(floats, count, 0.0F);
  for_each_segment(values, shape, [&](Index row, Index first, Index begin, Index end) {
    float* segment = floats + row * shape[1] + first;
    for (Index i = begin; i < end; ++i) segment[column_in_segment(values.columns[i], first)] = values.number(i);
  });
}

bool holds_halves(const Tensor& tensor) {
  const CompactValues* compact = TensorStorage::compact(tensor);
  return compact != nullptr && compact->halves;
}

bool is_sparse(const Tensor& tensor) {
  const CompactValues* compact = TensorStorage::compact(tensor);
  return compact != nullptr && compact->is_sparse();
}

Tensor as_halves(const Tensor& tensor) { return tensor_of(tensor.shape(), nearest_halves(tensor.values())); }

Tensor as_sparse(const Tensor& matrix, bool halves) {
  const Shape& shape = matrix.shape();
  CompactValues indices;
  std::vector<float> numbers;
  const float* value = matrix.data();
  for (Index row = 0; row < shape[0]; ++row) {
    for (Index column = 0; column < shape[1]; ++column, ++value) {
      if (column % kSegmentColumns == 0) indices.starts.push_back(numbers.size());
      if (*value == 0) continue;
      indices.columns.push_back(static_cast<std::uint16_t>(column));
      numbers.push_back(*value);
    }
  }
  indices.starts.push_back(numbers.size());
  if (halves) return tensor_of(shape, nearest_halves(numbers), std::move(indices));
  return tensor_of(shape, std::move(numbers), std::move(indices));
}

std::string_view stored_numbers(const Tensor& tensor) {
  const CompactValues* compact = TensorStorage::compact(tensor);
  return compact != nullptr ? compact->numbers : bytes_of(tensor.values());
}

Index stored_size(const Tensor& tensor) {
  const CompactValues* compact = TensorStorage::compact(tensor);
  if (compact == nullptr) return tensor.size() * Index{sizeof(float)};
  return static_cast<Index>(compact->numbers.size() + std::span(compact->starts).size_bytes() +
                            std::span(compact->columns).size_bytes());
}

}  // namespace netc
