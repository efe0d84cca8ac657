#include "caffe/nets.h"
#include "caffe/read/wire.h"
#include "data/npy.h"
#include "image/picture_file.h"
#include "netc/model.h"
#include "support/scratch_folder.h"

namespace netc::test {
namespace {

// No machine could hold these files, so reading one would end in another error.
TEST_CASE("a file that its size or its start rules out is refused unread") {
  const ScratchFolder here;
  const auto huge = [&](const char* name, std::string_view start) {
    std::filesystem::resize_file(here.write(name, start), std::uintmax_t{1} << 40);
    return here / name;
  };
  const auto net = here.write("net.prototxt", two_values() + layer("y", "ReLU", {"x"}));
  const std::string converted = Model::load(net).to_memory();
  write_npy(here / "small.npy", ramp({2}));
  const std::string array = contents_of(here / "small.npy");

  CHECK_THAT(error_of([&] { Model::load(net, huge("a.caffemodel", "\n\1a")); }), mentions("limit of 2 GB"));
  CHECK_THAT(error_of([&] { Model::load(huge("b.prototxt", std::string(5000, ' ') + two_values())); }),
             mentions("limit of 64 MB"));
  CHECK_THAT(error_of([&] { Model::load(huge("c.netc", converted)); }), mentions("c.netc: it is damaged"));
  CHECK_THAT(error_of([&] { Model::load(huge("d.netc", "RIFF")); }), mentions("not a .netc file"));
  CHECK_THAT(error_of([&] { read_npy(huge("e.npy", array)); }), mentions("more than one array"));
  CHECK_THAT(error_of([&] { read_npy(huge("f.npy", "PK\3\4")); }), mentions("zip archive"));
  CHECK_THAT(error_of([&] { read_picture(huge("g.jpg", "RIFF")); }), mentions("g.jpg: it is neither a JPEG"));
}

TEST_CASE("the start of a caffemodel shows that it is damaged or cut off") {
  const std::string whole = stored_layer("fc", {ramp({100})});
  CHECK_NOTHROW(caffe::kWire.check_start(whole.substr(0, 50), std::ssize(whole)));
  CHECK_THAT(error_of([&] { caffe::kWire.check_start(whole.substr(0, 50), 200); }), mentions("cut off"));
  CHECK_THAT(error_of([] { caffe::kWire.check_start("\n\1a" + std::string(50, '\0'), 200); }), mentions("damaged"));
}

}  // namespace
}  // namespace netc::test
