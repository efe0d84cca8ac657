#include "base/error.h"
#include "base/option_names.h"
#include "binding.h"

namespace netc::python {
namespace {

std::string as_keyword(const OptionUse& use) {
  const std::string_view keyword = option_names(use.option).python;
  if (keyword.empty()) return as_foreign_flag(use);
  if (use.value.empty() || use.option == Option::kSetWeights) return std::string(keyword);  // Arrays are not spelt out.
  const std::string value = use.option == Option::kInputShape ? fmt::format("({})", use.value)
                            : use.option == Option::kLevel    ? use.value
                                                              : fmt::format(R"("{}")", use.value);
  return use.key.empty() ? fmt::format("{}={}", keyword, value)
                         : fmt::format(R"({}={{"{}": {}}})", keyword, use.key, value);
}

nb::object exception_for(const Error& error) {
  const Diagnostic& found = error.diagnostic();
  const std::optional<Option> option = found.option();
  const std::string_view keyword = option ? option_names(*option).python : "";
  Diagnostic without_remedy = found;
  without_remedy.remedy = {};
  return nb::module_::import_("netc._errors")
      .attr("from_library")(static_cast<int>(error.kind()), found.describe(as_keyword),
                            nb::arg("_with_flags") = with_flags(error), nb::arg("file") = found.location.file,
                            nb::arg("line") = found.location.line, nb::arg("layer") = found.location.layer,
                            nb::arg("cause") = found.cause.spell(as_keyword),
                            nb::arg("remedy") = found.remedy.spell(as_keyword),
                            nb::arg("option") = std::string(keyword.substr(0, keyword.find('='))),
                            nb::arg("_without_remedy") = without_remedy.describe(as_keyword));
}

}  // namespace

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      const nb::object raised = exception_for(error);
      PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
  });
}

}  // namespace netc::python
