#include <algorithm>

#include "base/error.h"
#include "binding.h"

namespace netc::python {
namespace {

// The library copies and drops its functions without the interpreter's lock.
std::shared_ptr<PyObject> shared_reference(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* kept) {
            if (!nb::is_alive()) return;
            const HeldGil held;
            Py_DECREF(kept);
          }};
}

std::vector<Shape> ask_shapes(nb::handle rule, std::span<const Shape> bottoms) {
  const HeldGil held;
  return nb::cast<std::vector<Shape>>(rule(std::vector(bottoms.begin(), bottoms.end())));
}

void call_forward(nb::handle forward, std::span<const Tensor> bottoms, std::span<Tensor> tops) {
  std::vector<Tensor> copies(bottoms.size());  // Python code may keep its arguments, or write to them.
  std::ranges::transform(bottoms, copies.begin(), copy_of);
  const HeldGil held;
  const auto results = nb::cast<std::vector<Floats>>(forward(copies));
  if (results.size() != tops.size()) {
    fail(ErrorKind::kModel, "its forward function gives {} arrays, but it has {} tops; return a list with one for each",
         results.size(), tops.size());
  }
  for (std::size_t i = 0; i < tops.size(); ++i) {
    const Tensor result = view_of(results[i]);
    if (result.shape() == tops[i].shape()) {
      std::ranges::copy(result.values(), tops[i].writable().begin());
    } else {
      tops[i] = copy_of(result);  // The library reports it.
    }
  }
}

}  // namespace

CustomLayerType custom_layer_type(nb::handle maker) {
  return [make = shared_reference(maker)](const LayerDefinition& layer) {
    const HeldGil held;
    const nb::object rules = nb::handle(make.get())(layer.name, layer.type, layer.tops, layer.fields, layer.blobs);
    return CustomLayer{
        .shapes = [rule = shared_reference(rules[0])](auto bottoms) { return ask_shapes(rule.get(), bottoms); },
        .forward = [code = shared_reference(rules[1])](auto bottoms,
                                                       auto tops) { call_forward(code.get(), bottoms, tops); }};
  };
}

}  // namespace netc::python
