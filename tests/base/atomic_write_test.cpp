#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "apps/workspace.h"
#include "base/descriptor.h"
#include "base/file.h"
#include "base/file_set.h"

namespace netc::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("replacing a file keeps its permissions, its links and its readers' view") {
  const Workspace here;
  here.write("file", "old");
  fs::permissions(here / "file", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", here / "link");
  const FileBytes reader(here / "file");
  write_file(here / "link", "new");
  CHECK(here.read("file") == "new");
  CHECK(reader.bytes() == "old");
  CHECK(fs::status(here / "file").permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(here.names() == Names{"file", "link"});
}

TEST_CASE("only temporary files whose writer is gone are removed") {
  const Workspace here;
  for (const char* name : {".netc-00000001.tmp", ".netc-00000002.tmp", "mine.tmp"}) here.write(name, "x");
  const int writer = open((here / ".netc-00000002.tmp").c_str(), O_WRONLY | O_CLOEXEC);
  REQUIRE(flock(writer, LOCK_EX) == 0);
  remove_abandoned_files(here / ".");
  close(writer);
  CHECK(here.names() == Names{".netc-00000002.tmp", "mine.tmp"});
}

TEST_CASE("a link to a file that is yet to be written stays a link") {
  const Workspace here;
  fs::create_symlink("file", here / "link");
  write_file(here / "link", "new");
  CHECK(here.read("file") == "new");
  CHECK(fs::is_symlink(here / "link"));
  fs::create_symlink("loop", here / "loop");
  CHECK_THAT(error_of([&] { write_file(here / "loop", "new"); }), mentions("loop: cannot write"));
}

TEST_CASE("writing to an open file by its descriptor's path keeps what comes before and after") {
  const Workspace here;
  const Descriptor log(open((here / "log").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  REQUIRE(write(log.get(), "a", 1) == 1);
  write_file(fmt::format("/proc/self/fd/{}", log.get()), "b");
  REQUIRE(write(log.get(), "c", 1) == 1);
  CHECK(here.read("log") == "abc");
}

TEST_CASE("if a file of a set cannot take its place, the others give theirs back") {
  const Workspace here;
  here.write("earlier", "old");
  fs::create_directory(here / "gone");
  {
    FileSet files;
    for (const char* name : {"earlier", "first", "gone/last"}) files.add(here / name, "new");
    fs::remove_all(here / "gone");
    CHECK_THAT(error_of([&] { files.commit(); }), mentions("last: cannot write"));
  }
  CHECK(here.read("earlier") == "old");
  CHECK(here.names() == Names{"earlier"});
}

}  // namespace
}  // namespace netc::test
