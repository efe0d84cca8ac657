#include "exercise.h"

namespace netc::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ModelFiles files{.net = as_file(as_text(data, size)), .importer = recognize_name("any.onnx").importer};
  recognize_file(files.net);
  for (const bool fuse : {false, true})
    allow_refusal([&] { exercise_graph(import_model(files, {.fuse = fuse}).graph); });
  return 0;
}

}  // namespace netc::fuzz
