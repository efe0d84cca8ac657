#include "data/npy.h"

#include <cmath>

#include "support/catch.h"
#include "support/scratch_folder.h"
#include "support/tensors.h"

namespace netc::test {
namespace {

using namespace std::string_literals;
using Values = std::vector<float>;

std::string npy(const std::string& dictionary, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

std::string npy(std::string_view type, std::string_view shape, const std::string& data) {
  return npy(fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape), data);
}

TEST_CASE("a written .npy file has NumPy's own bytes") {
  const ScratchFolder folder;
  write_npy(folder / "x.npy", Tensor({2}, {1, -2}));
  const std::string dictionary = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  CHECK(contents_of(folder / "x.npy") == npy(dictionary + std::string(60, ' ') + "\n", "\0\0\x80\x3f\0\0\0\xc0"s));
}

TEST_CASE("tensors of any rank come back from .npy files as they were") {
  const ScratchFolder folder;
  const Tensor tensor = random_tensor(GENERATE(Shape{}, Shape{5}, Shape{2, 0, 3}, Shape{2, 3, 4, 5}, Shape(32, 1)), 1);
  write_npy(folder / "x.npy", tensor);
  check_close(read_npy(folder / "x.npy"), tensor, 0);
}

TEST_CASE("other .npy types become float32") {
  CHECK(values_of(parse_npy(npy("|u1", "(2,)", "\xff\1"))) == Values{255, 1});
  CHECK(values_of(parse_npy(npy("|b1", "(2,)", "\0\1"s))) == Values{0, 1});
  CHECK(values_of(parse_npy(npy("<i2", "(1,)", "\xfe\xff"))) == Values{-2});
  CHECK(values_of(parse_npy(npy("<i8", "(1,)", "\0\1\0\0\0\0\0\0"s))) == Values{256});
  CHECK(values_of(parse_npy(npy(">f4", "(1,)", "\x3f\xc0\0\0"s))) == Values{1.5F});
  CHECK(values_of(parse_npy(npy("<f8", "(1,)", "\0\0\0\0\0\0\x04\xc0"s))) == Values{-2.5F});
  CHECK(values_of(parse_npy(npy("<f2", "(4,)", "\0\xbe\1\0\xff\x7b\0\x7c"s))) ==
        Values{-1.5F, 0x1p-24F, 65504, INFINITY});
}

TEST_CASE("a .npy header may be of any version, order and style") {
  const std::string dictionary = R"({"shape":(2L, 1L, 3L),"fortran_order" : True,"descr":"|u1"})";
  const std::string data = "\1\4\2\5\3\6";
  const std::string second = "\x93NUMPY\2\0"s + static_cast<char>(dictionary.size()) + "\0\0\0"s + dictionary + data;
  check_close(parse_npy(GENERATE_COPY(npy(dictionary, data), second)), Tensor({2, 1, 3}, {1, 2, 3, 4, 5, 6}), 0);
}

TEST_CASE("a bad .npy file is refused with its name and the cause") {
  const auto [bytes, cause] = GENERATE(table<std::string, std::string>({
      {"", "not a .npy file"},
      {"PK\3\4", "zip archive"},
      {"\x93NUMPY\4\0\0\0"s, "version, 4"},
      {"\x93NUMPY\1\0\xff\xff{"s, "cut off"},
      {npy("<f4", "(2,)", "1234"), "cut off"},
      {npy("<f4", "()", "12345"), "more than one array"},
      {npy("<c8", "()", "12345678"), "'<c8'"},
      {npy("", "()", ""), "not supported"},
      {npy("{'descr': [('a', '<f4')]}", ""), "records"},
      {npy("<f4", "(2;3)", ""), "'shape'"},
      {npy("<f4", "(-1,)", ""), "negative"},
      {npy("<f4", "(99999999, 99999999, 99999999)", ""), "limit"},
  }));
  const ScratchFolder folder;
  const auto path = folder.write("bad.npy", bytes);
  CHECK_THAT(error_of([&] { read_npy(path); }), mentions("bad.npy") && mentions(cause));
}

TEST_CASE("blob names become file names that are safe and distinct") {
  CHECK(npy_file_name("fc8_a.b~c-d") == "fc8_a.b~c-d.npy");
  CHECK(npy_file_name("../a b%\xff") == "..%2Fa%20b%25%FF.npy");
  const std::string longest(200, 'a');
  CHECK(npy_file_name(longest) == longest + ".npy");
  CHECK(npy_file_name(longest + "b") != npy_file_name(longest + "c"));
  CHECK(npy_file_name(std::string(1000, '/')).size() < 255);
}

}  // namespace
}  // namespace netc::test
