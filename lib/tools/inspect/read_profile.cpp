#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/file.h"
#include "inspect/inspect.h"

namespace netc {

LayerMilliseconds read_profile(const std::filesystem::path& path) {
  using Json = nlohmann::ordered_json;
  LayerMilliseconds times;
  FileBytes::start_of(path, 0);  // Says why if it cannot be read.
  try {
    const Json profile = Json::parse(std::ifstream(path));
    const bool is_trace = profile.contains("traceEvents");
    for (const Json& row : profile.at(is_trace ? "traceEvents" : "layers")) {
      if (is_trace && row.value("cat", "") != "layer") continue;
      times[row.at("name")] +=
          std::max(0.0, is_trace ? row.at("dur").get<double>() / 1000 : row.at("ms").get<double>());
    }
  } catch (const Json::exception&) {
    times.clear();
  }
  if (times.empty()) {
    throw Error(ErrorKind::kFile, "it is no profile; make one with netrun MODEL --trace=FILE, or with --profile --json",
                {path});
  }
  return times;
}

}  // namespace netc
