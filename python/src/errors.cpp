#include "base/error.h"
#include "binding.h"

namespace netc::python {

void bind_errors() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      const Location& at = error.location();
      const nb::object raised = nb::module_::import_("netc._errors")
                                    .attr("from_library")(static_cast<int>(error.kind()), std::string(error.what()),
                                                          at.file, at.line, at.layer);
      PyErr_SetObject(raised.type().ptr(), raised.ptr());
    }
  });
}

}  // namespace netc::python
