#include "data/npy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

#include "base/bytes.h"
#include "base/error.h"
#include "base/file.h"
#include "base/half.h"
#include "base/hash.h"

namespace netc {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

template <class Stored>
void convert(const char* bytes, bool big_endian, std::span<float> values) {
  if (std::is_same_v<Stored, float> && !big_endian) {
    std::copy_n(bytes, values.size_bytes(), reinterpret_cast<char*>(values.data()));
    return;
  }
  for (float& value : values) {
    auto item = read_unaligned<std::array<char, sizeof(Stored)>>(bytes);
    if (big_endian) std::ranges::reverse(item);
    value = static_cast<float>(std::bit_cast<Stored>(item));
    bytes += sizeof(Stored);
  }
}

struct Half {
  explicit operator float() const { return half_to_float(bits); }
  std::uint16_t bits;
};

struct ItemType {
  std::string_view code;
  Index bytes;
  void (*convert)(const char*, bool, std::span<float>);
};

template <class Stored>
constexpr ItemType item_type(std::string_view code) {
  return {code, sizeof(Stored), convert<Stored>};
}

constexpr std::array kItemTypes = {
    item_type<Half>("f2"),          item_type<float>("f4"),         item_type<double>("f8"),
    item_type<std::int8_t>("i1"),   item_type<std::int16_t>("i2"),  item_type<std::int32_t>("i4"),
    item_type<std::int64_t>("i8"),  item_type<std::uint8_t>("u1"),  item_type<std::uint16_t>("u2"),
    item_type<std::uint32_t>("u4"), item_type<std::uint64_t>("u8"), item_type<std::uint8_t>("b1")};

const ItemType& find_item_type(std::string_view type) {
  const std::string_view code = type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* found = std::ranges::find(kItemTypes, code, &ItemType::code);
  if (found == kItemTypes.end()) {
    fail(ErrorKind::kInput, "its type, '{}', is not supported; save it with astype('float32')", type.substr(0, 16));
  }
  return *found;
}

// `stored` has its first axis running fastest.
Tensor to_c_order(const Tensor& stored) {
  const Shape& shape = stored.shape();
  const Shape strides = dense_strides(shape);
  Tensor tensor = Tensor::uninitialized(shape);
  const std::span<float> values = tensor.writable();
  for (Index i = 0; i < std::ssize(values); ++i) {
    Index offset = 0;
    for (Index axis = 0, rest = i; rest > 0; rest /= shape[axis++]) offset += rest % shape[axis] * strides[axis];
    values[offset] = stored.data()[i];
  }
  return tensor;
}

// The Python dictionary that describes a .npy file's array.
struct NpyHeader {
  std::string type;  // Such as "<f4".
  bool fortran_order = false;
  Shape shape;
};

[[noreturn]] void fail_on(std::string_view key) {
  fail(ErrorKind::kInput, "its .npy header has no valid '{}'; save the array again with numpy.save", key);
}

// The text after the key.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::string label = fmt::format("'{}':", key);
  const std::size_t at = dictionary.find(label);
  if (at == std::string_view::npos) fail_on(key);
  return dictionary.substr(at + label.size());
}

std::string parse_type(std::string_view text) {
  if (text.starts_with('[')) fail(ErrorKind::kInput, "it holds records; save a plain array of numbers");
  const std::size_t end = text.find('\'', 1);
  if (!text.starts_with('\'') || end == std::string_view::npos) fail_on("descr");
  return std::string(text.substr(1, end - 1));
}

bool parse_order(std::string_view text) {
  if (!text.starts_with("True") && !text.starts_with("False")) fail_on("fortran_order");
  return text.starts_with("True");
}

Shape parse_shape(std::string_view text) {
  const auto skip = [&](char symbol) {
    const bool found = text.starts_with(symbol);
    if (found) text.remove_prefix(1);
    return found;
  };
  if (!skip('(')) fail_on("shape");
  Shape shape;
  while (!skip(')')) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    text.remove_prefix(end - text.data());
    skip('L');  // Python 2 marks its long integers.
    if (error != std::errc() || !(skip(',') || text.starts_with(')'))) fail_on("shape");
    check_shape(shape);
  }
  return shape;
}

// The keys may come in any order. The shape is within the limits.
NpyHeader parse_npy_header(std::string_view text) {
  std::string dictionary(text);
  std::erase_if(dictionary, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
  std::ranges::replace(dictionary, '"', '\'');
  return {parse_type(value_of(dictionary, "descr")), parse_order(value_of(dictionary, "fortran_order")),
          parse_shape(value_of(dictionary, "shape"))};
}

std::string_view take(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) fail(ErrorKind::kInput, "it is cut off within its .npy header");
  const std::string_view front = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return front;
}

NpyHeader take_header(std::string_view& bytes) {
  if (!is_npy(bytes)) {
    fail(ErrorKind::kInput, "it is {}; save one array with numpy.save",
         bytes.starts_with("PK") ? "a zip archive, such as .npz" : "not a .npy file");
  }
  const auto version = static_cast<std::uint8_t>(take(bytes, kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) fail(ErrorKind::kInput, "its .npy version, {}, is not 1, 2 or 3", version);
  const std::size_t length = version == 1 ? read_unaligned<std::uint16_t>(take(bytes, 2).data())
                                          : read_unaligned<std::uint32_t>(take(bytes, 4).data());
  return parse_npy_header(take(bytes, length));
}

const ItemType& check_values(const NpyHeader& header, Index bytes) {
  const ItemType& type = find_item_type(header.type);
  const Index needed = element_count(header.shape) * type.bytes;
  if (bytes != needed) {
    fail(ErrorKind::kInput, "it {}: an array of {} takes {} bytes, and it has {}",
         bytes < needed ? "is cut off" : "holds more than one array", to_string(header.shape), needed, bytes);
  }
  return type;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor parse_npy(std::string_view bytes) {
  const NpyHeader header = take_header(bytes);
  const ItemType& type = check_values(header, std::ssize(bytes));
  Tensor tensor = Tensor::uninitialized(header.shape);
  type.convert(bytes.data(), header.type.starts_with('>'), tensor.writable());
  return header.fortran_order ? to_c_order(tensor) : tensor;
}

Tensor read_npy(const std::filesystem::path& path) {
  npy_shape(path);  // Refuses by the header, before the file is copied.
  return within({path}, [&] { return parse_npy(FileBytes::in_place(path).bytes()); });
}

Shape npy_shape(const std::filesystem::path& path) {
  constexpr std::size_t kMostHeaderBytes = 1 << 17;
  const FileBytes start = FileBytes::start_of(path, kMostHeaderBytes);
  return within({path}, [&] {
    std::string_view rest = start.bytes();
    const NpyHeader header = take_header(rest);
    check_values(header, static_cast<Index>(start.file_size() - start.bytes().size() + rest.size()));
    return header.shape;
  });
}

void write_npy(const std::filesystem::path& path, const Tensor& tensor) {
  FileSet file;
  add_npy(file, path, tensor);
  file.commit();
}

void add_npy(FileSet& files, const std::filesystem::path& path, const Tensor& tensor) {
  constexpr Index kPrefixBytes = 10;
  constexpr Index kHeaderAlignment = 64;
  std::string header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}{}), }}",
                                   fmt::join(tensor.shape(), ", "), tensor.shape().size() == 1 ? "," : "");
  header.resize(round_up(kPrefixBytes + std::ssize(header) + 1, kHeaderAlignment) - kPrefixBytes, ' ');
  header.back() = '\n';
  const std::array<std::uint16_t, 2> version_and_length = {1, static_cast<std::uint16_t>(header.size())};
  const std::array<std::string_view, 4> parts = {kMagic, bytes_of<const std::uint16_t>(version_and_length), header,
                                                 bytes_of(tensor.values())};
  files.add(path, parts);
}

std::string npy_file_name(std::string_view blob) {
  constexpr std::string_view kPlain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.~-";
  constexpr std::size_t kLongest = 200;
  std::string name;
  for (const char c : blob) {
    const std::string piece =
        kPlain.find(c) != std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", std::uint8_t(c));
    if (name.size() + piece.size() > kLongest) return fmt::format("{}+{:016x}.npy", name, hash_bytes(blob));
    name += piece;
  }
  return name + ".npy";
}

}  // namespace netc
