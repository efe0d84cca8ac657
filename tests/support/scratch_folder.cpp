#include "support/scratch_folder.h"

#include <cstdlib>

#include "base/file.h"
#include "support/catch.h"

namespace netc::test {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "netc-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path ScratchFolder::write(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  write_file(file, bytes);
  return file;
}

std::string contents_of(const fs::path& path) { return std::string(FileBytes(path).bytes()); }

fs::path project_file(const fs::path& name) { return NETC_SOURCE_DIR / name; }

}  // namespace netc::test
