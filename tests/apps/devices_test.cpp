#include "apps/small_net.h"
#include "support/scratch_cache.h"

namespace netc::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kRunOnDevice = "netrun model.prototxt model.caffemodel x.bin --device=opencl --json";

void write_job(const Workspace& here) {
  write_small_net(here);
  here.write("x.bin", raw_floats({5, 3}));
}

// Fails the test unless the run is silent and right.
Json builds_of(const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK(outcome.json()["outputs"][0]["max"] == 5);
  return outcome.json()["build"];
}

TEST_CASE("the devices are listed, with OpenCL's drivers or without") {
  const Workspace here;
  CHECK_THAT(here.succeed("netrun --list-devices").out, mentions("cpu") && mentions("opencl:0"));
  CHECK(here.succeed("OCL_ICD_VENDORS=$PWD netrun --list-devices --json").json()["devices"].size() == 2);
}

TEST_CASE("asking for a GPU that is not there lists the devices, and says how drivers are found") {
  const Workspace here;
  write_job(here);
  CHECK_THAT(here.refuse("netrun model.prototxt x.bin --device=gpu:99"),
             mentions("--device=gpu:99") && mentions("opencl:0 = ") && mentions("/etc/OpenCL/vendors"));
}

TEST_CASE("an OpenCL profile has the upload, the layers, the download and the build apart") {
  const Workspace here;
  write_job(here);
  const Json report = here.succeed(std::string(kRunOnDevice) + " --profile").json();
  std::vector<std::string> names;
  for (const Json& layer : report["layers"]) names.push_back(layer["name"]);
  CHECK(names == std::vector<std::string>{"(upload)", "fc", "(download)"});
  CHECK(report["layers"][1]["ms"] > 0);
  CHECK(report["build"]["ms"] > 0);
  CHECK_THAT(report["device"].get<std::string>(), mentions("opencl:0"));
}

TEST_CASE("two processes fill the program cache together, and a damaged entry is built again") {
  const ScratchCache cache;
  const Workspace here;
  const Workspace there;
  write_job(here);
  write_job(there);
  const pid_t other = there.start(kRunOnDevice);
  builds_of(here.run(kRunOnDevice));
  builds_of(there.finish(other));
  CHECK(builds_of(here.run(kRunOnDevice))["from_source"] == 0);

  for (const fs::directory_entry& entry : fs::directory_iterator(cache / "netc/opencl"))
    fs::resize_file(entry, fs::file_size(entry) / 2);
  CHECK(builds_of(here.run(kRunOnDevice))["from_cache"] == 0);
  CHECK(builds_of(here.run(kRunOnDevice))["from_source"] == 0);
}

TEST_CASE("a cache folder that cannot be written costs an OpenCL run only time") {
  const Workspace here;
  write_job(here);
  fs::create_directory(here / "tmp");
  // PoCL has no cache here, and its compiler leaks.
  const std::string environment =
      "env -u POCL_CACHE_DIR XDG_CACHE_HOME=$PWD/x.bin TMPDIR=$PWD/tmp LSAN_OPTIONS=detect_leaks=0 ";
  const Outcome outcome = here.run(environment + kRunOnDevice);
  CHECK(builds_of(outcome)["from_cache"] == 0);
  CHECK(fs::is_empty(here / "tmp"));
}

}  // namespace
}  // namespace netc::test
