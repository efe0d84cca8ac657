#pragma once

#include <sys/types.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/catch.h"
#include "support/scratch_folder.h"

namespace netc::test {

using Json = nlohmann::json;
using Names = std::set<std::string>;

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  // Fails the test unless standard output is one JSON document.
  Json json() const { return Json::parse(out); }
};

// A folder of its own in which a test runs the built programs as a user would.
class Workspace : public ScratchFolder {
 public:
  std::string read(const std::filesystem::path& name) const { return contents_of(*this / name); }
  // Of every file under `folder`, hidden ones included, and relative to it.
  Names names(const std::string& folder = ".") const;

  // These take a shell command, in which `netc` and `netrun` are the built programs.
  pid_t start(const std::string& command) const;
  Outcome finish(pid_t process) const;
  Outcome run(const std::string& command) const { return finish(start(command)); }

  // Fails the test unless the command exits 0.
  Outcome succeed(const std::string& command) const;
  // Fails the test unless the command exits so, with one error and with no file added. Gives the error's line.
  std::string refuse(const std::string& command, int status = 1) const;

 private:
  ScratchFolder streams_;
};

}  // namespace netc::test
