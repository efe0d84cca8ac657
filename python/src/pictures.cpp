#include "binding.h"
#include "image/picture_file.h"
#include "image/resample.h"
#include "netc/detector.h"

namespace netc::python {
namespace {

// What netc._pictures.as_rows gives.
template <class Value>
using Rows = nb::ndarray<const Value, nb::ndim<3>, nb::device::cpu>;
using Blob = nb::ndarray<float, nb::ndim<4>, nb::c_contig, nb::device::cpu>;

template <class Value>
Raster<Value> raster_in(const Rows<Value>& rows) {
  const std::int64_t* shape = rows.shape_ptr();
  return {rows.data(), {shape[1], shape[0]}, shape[2], shape[0] > 1 ? rows.stride(0) : shape[1] * shape[2]};
}

Pixels pixels_in(const Rows<std::uint8_t>& rows, bool bgr) {
  const Raster<std::uint8_t> raster = raster_in(rows);
  const ColorMode color = raster.channels == 1 ? ColorMode::kGray : bgr ? ColorMode::kBgr : ColorMode::kRgb;
  return {raster.data, raster.size.width, raster.size.height, color, raster.row_stride};
}

Tensor tensor_from_pixels(const PictureInput& input, const Rows<std::uint8_t>& rows, bool bgr) {
  const ReleasedGil released;
  return input.from_pixels(pixels_in(rows, bgr));
}

auto detection_tuples(const std::vector<Detection>& detections) {
  return rows_of(detections, [](const Detection& found) {
    return std::tuple(found.label, found.score, std::tuple_cat(found.box), found.name);
  });
}

auto detect_in_file(const Detector& detector, const std::filesystem::path& path, float threshold) {
  return detection_tuples(detector.in_file(path, threshold));
}

auto detect_in_pixels(const Detector& detector, const Rows<std::uint8_t>& rows, bool bgr, float threshold) {
  const ReleasedGil released;
  return detection_tuples(detector.in_pixels(pixels_in(rows, bgr), threshold));
}

// Fills one item of a blob that has as many channels as the picture.
template <class Value>
void write_blob(const Rows<Value>& rows, const Blob& blob, Index item, bool crop, bool swap,
                const std::vector<float>& means, float scale) {
  const Raster<Value> raster = raster_in(rows);
  const Size size{blob.shape_ptr()[3], blob.shape_ptr()[2]};
  check_size(raster.size);
  check_size(size);
  std::vector<Plane> planes(raster.channels);
  for (Index c = 0; c < raster.channels; ++c) {
    const Index source = swap && raster.channels > 1 && c < 3 ? 2 - c : c;
    planes[c] = {source, means.at(c), scale, blob.data() + (item * raster.channels + c) * size.area()};
  }
  const ReleasedGil released;
  resample(raster, crop ? cover_zooms(raster.size, size) : stretch_zooms(raster.size, size, size), planes);
}

// H x W x C, in grey or RGB.
Tensor values_of(const Picture& picture) {
  Tensor values = Tensor::uninitialized({picture.size.height, picture.size.width, picture.channels});
  std::ranges::copy(picture.bytes, values.writable().begin());
  return values;
}

}  // namespace

void bind_pictures(nb::module_& module) {
  nb::class_<PictureInput>(module, "PictureInput")
      .def(nb::init<const Model&, const std::string&>(), Released())
      .def("from_file", &PictureInput::from_file, Released())
      .def("from_pixels", tensor_from_pixels);
  nb::class_<Detector>(module, "Detector")
      .def(nb::init<Session>(), Released())
      .def("in_file", detect_in_file, Released())
      .def("in_pixels", detect_in_pixels);
  module.def(
      "read_picture", [](const std::filesystem::path& path) { return values_of(read_picture(path)); }, Released());
  module.def("decode_picture", [](const nb::bytes& file) {
    return values_of(decode_picture({file.c_str(), file.size()}));
  });
  module.def("write_blob_from_bytes", write_blob<std::uint8_t>);
  module.def("write_blob_from_floats", write_blob<float>);
}

}  // namespace netc::python
