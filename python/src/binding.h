#pragma once

// What every file of the module includes. It replaces nanobind's conversion of strings, so none includes that.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <string>

#include "base/tensor.h"
#include "gil.h"
#include "netc/description.h"
#include "netc/options.h"

namespace netc::python {

namespace nb = nanobind;

// What netc._arrays.as_floats gives.
using Floats = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

using Arrays = std::vector<std::optional<Floats>>;

// The array must outlive the tensor.
Tensor view_of(const Floats& array);
std::vector<Tensor> views_of(const Arrays& arrays);
// A writable array that shares the tensor's values, and keeps them alive.
nb::object array_of(const Tensor& tensor);

using Released = nb::call_guard<ReleasedGil>;

// For each of a list, what `row_of` gives.
template <class Item, class RowOf>
auto rows_of(const std::vector<Item>& items, const RowOf& row_of) {
  std::vector<std::decay_t<std::invoke_result_t<RowOf, const Item&>>> rows(items.size());
  std::ranges::transform(items, rows.begin(), row_of);
  return rows;
}

// A netc._core.LayerRow.
inline auto layer_row(const SourceLayer& layer) {
  return std::tuple(layer.name, layer.type, layer.inputs, layer.outputs, layer.parameters);
}

// Takes a netc._core.LayerMaker.
CustomLayerType custom_layer_type(nb::handle maker);
// Takes keywords of netc.load, as netc._model prepares them. Those that are left out or None keep their defaults.
ModelOptions model_options(const nb::dict& keywords);
SessionOptions session_options(const std::string& device, int threads, const std::string& precision, bool tune);

// One for each file.
void bind_builder(nb::module_& module);
void bind_caffe_parts(nb::module_& module);
void bind_dnn(nb::module_& module);
void bind_errors();
void bind_folder(nb::module_& module);
void bind_model(nb::module_& module);
void bind_optimize(nb::module_& module);
void bind_pictures(nb::module_& module);
void bind_session(nb::module_& module);

}  // namespace netc::python

// NOLINTBEGIN(readability-identifier-naming): the names are nanobind's.

// A name in a model may be any bytes. Those that are not UTF-8 cross as lone surrogates, as in file names.
template <>
struct nanobind::detail::type_caster<std::string> {
  NB_TYPE_CASTER(std::string, const_name("str"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    const auto encoded = steal<bytes>(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
    if (!encoded.is_valid()) {
      PyErr_Clear();
      return false;
    }
    value.assign(encoded.c_str(), encoded.size());
    return true;
  }

  static handle from_cpp(const std::string& text, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  }
};

// An argument is a copy of its array. A result shares its values with the array, so it must be nobody else's.
template <>
struct nanobind::detail::type_caster<netc::Tensor> {
  NB_TYPE_CASTER(netc::Tensor, const_name("numpy.ndarray"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept try {
    value = netc::copy_of(netc::python::view_of(cast<netc::python::Floats>(source, false)));
    return true;
  } catch (const std::exception&) {
    return false;
  }

  static handle from_cpp(const netc::Tensor& tensor, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept try {
    return netc::python::array_of(tensor).release();
  } catch (const std::exception&) {
    return PyErr_NoMemory();
  }
};

// NOLINTEND(readability-identifier-naming)
