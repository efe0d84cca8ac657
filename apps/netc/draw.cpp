#include "api/file_kind.h"
#include "base/file.h"
#include "commands.h"
#include "common/console.h"
#include "common/result_files.h"
#include "inspect/inspect.h"

namespace netc::app {

bool run_draw(const Arguments& arguments) {
  const std::filesystem::path output = output_path(arguments, ".svg");
  const std::string extension = is_standard_output(output) ? ".dot" : lower_extension(output);
  if (extension != ".svg" && extension != ".png" && extension != ".pdf" && extension != ".dot") {
    fail(ErrorKind::kUsage, "-o takes a .svg, .png, .pdf or .dot file, but got '{}'", output.native());
  }
  const ModelFacts facts = gather_facts(name_model(arguments.model), arguments.options);
  DotOptions options{.fused = arguments.fused, .across = arguments.across};
  if (!arguments.profile.empty()) options.times = read_profile(arguments.profile);
  ResultFiles(internals(facts.model).sources()).claim(output, extension);
  write_file(output, draw_model(facts, options, extension.substr(1)));
  print(wrote_line(output));
  return true;
}

}  // namespace netc::app
