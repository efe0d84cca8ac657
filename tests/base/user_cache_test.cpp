#include "base/user_cache.h"

#include "base/file.h"
#include "support/catch.h"
#include "support/scratch_cache.h"

namespace netc::test {
namespace {

TEST_CASE("the user's cache gives back what was stored under the same key and section") {
  const ScratchCache folder;
  const UserCache cache("a");
  CHECK(!cache.find("key"));
  cache.store("key", "old");
  cache.store("key", "new");
  cache.store("empty", "");
  CHECK(UserCache("a").find("key") == "new");
  CHECK(cache.find("empty") == "");
  CHECK(!cache.find("other"));
  CHECK(!UserCache("b").find("key"));
}

TEST_CASE("a damaged entry of the user's cache is missing until it is stored again") {
  const ScratchCache folder;
  const UserCache cache("a");
  cache.store("key", "value");
  const std::filesystem::path entry = *std::filesystem::directory_iterator(folder / "netc/a");
  const std::string whole = contents_of(entry);
  for (const std::string& damaged : {std::string(), whole.substr(0, 5), whole.substr(0, 10), whole + "x"}) {
    write_file(entry, damaged);
    CHECK(!cache.find("key"));
  }
  cache.store("key", "value");
  CHECK(cache.find("key") == "value");
}

TEST_CASE("a user's cache that cannot be written stays empty") {
  const ScratchCache folder;
  folder.write("netc", "a file where the folder should be");
  const UserCache cache("a");
  cache.store("key", "value");
  CHECK(!cache.find("key"));
}

}  // namespace
}  // namespace netc::test
