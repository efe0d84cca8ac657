#include <utility>

#include "api/loading.h"
#include "commands.h"
#include "common/console.h"
#include "common/json.h"
#include "json/json.h"

namespace netc::app {
namespace {

std::string problems_text(const std::vector<Diagnostic>& problems) {
  std::string text;
  for (Diagnostic problem : problems) {
    const Text remedy = std::exchange(problem.remedy, {});
    text += fmt::format("{}: {}\n", problem.severity == Severity::kError ? "error" : "warning",
                        printable(problem.describe(as_flag)));
    if (!remedy.empty()) text += fmt::format("  {}\n", printable(remedy.spell(as_flag)));
  }
  return text;
}

Json problems_json(const std::vector<Diagnostic>& problems) {
  Json list = Json::array();
  for (const Diagnostic& problem : problems) {
    const Location& at = problem.location;
    list.push_back({{"file", text_or_null(at.file)},
                    {"line", at.line > 0 ? Json(at.line) : Json()},
                    {"layer", text_or_null(at.layer)},
                    {"cause", problem.cause.spell(as_flag)},
                    {"remedy", text_or_null(problem.remedy.spell(as_flag))}});
  }
  return list;
}

}  // namespace

bool run_check(const Arguments& arguments) {
  const Findings findings = check(name_model(arguments.model), arguments.options);
  if (arguments.json) {
    print(json_text({{"ok", findings.errors.empty()},
                     {"errors", problems_json(findings.errors)},
                     {"warnings", problems_json(findings.warnings)},
                     {"layers", Json::parse(source_layers_json({.layers = findings.layers}))["layers"]}}));
  } else {
    print(fmt::format("{}{}{}: {}, {}, {}\n", problems_text(findings.errors), problems_text(findings.warnings),
                      printable(arguments.model.front().native()), count_of(std::ssize(findings.layers), "layer"),
                      count_of(std::ssize(findings.errors), "error"),
                      count_of(std::ssize(findings.warnings), "warning")));
  }
  return findings.errors.empty();
}

}  // namespace netc::app
