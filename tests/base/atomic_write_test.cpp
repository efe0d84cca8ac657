#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "apps/workspace.h"
#include "base/file.h"

namespace netc::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("replacing a file keeps its permissions, its links and its readers' view") {
  const Workspace here;
  here.write("file", "old");
  fs::permissions(here / "file", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", here / "link");
  const MappedFile reader(here / "file");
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

}  // namespace
}  // namespace netc::test
