#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "api/device.h"
#include "base/error.h"
#include "binding.h"
#include "data/preprocessing.h"
#include "formats/formats.h"

namespace netc::python {
namespace {

class Keywords {
 public:
  explicit Keywords(nb::dict given) : given_(std::move(given)) {}

  template <class Value>
  void take(const char* name, Value& target) const {
    const nb::object value = given_.get(name, nb::none());
    if (!value.is_none() && !nb::try_cast(value, target)) {
      throw nb::type_error(fmt::format("{} cannot be {:.200}", name, nb::repr(value).c_str()).c_str());
    }
  }

  // `spellings` are in the order of the enum's values.
  template <class Enum>
  void take(const char* name, std::optional<Enum>& target, std::span<const std::string_view> spellings) const {
    std::optional<std::string> word;
    take(name, word);
    if (!word) return;
    const auto found = std::ranges::find(spellings, lower_case(*word));
    if (found == spellings.end())
      fail(ErrorKind::kUsage, "{} cannot be '{}'; choose from {}", name, *word, fmt::join(spellings, ", "));
    target = static_cast<Enum>(found - spellings.begin());
  }

 private:
  nb::dict given_;
};

}  // namespace

ModelOptions model_options(const nb::dict& keywords) {
  const Keywords given(keywords);
  ModelOptions options;
  given.take("outputs", options.outputs);
  given.take("input_shapes", options.input_shapes);
  given.take("fuse", options.fuse);
  given.take("color", options.pictures.color, names(ColorMode()));
  given.take("resize", options.pictures.resize, names(ResizeMode()));
  given.take("mean", options.pictures.mean);
  given.take("mean_file", options.pictures.mean_file);
  given.take("scale", options.pictures.scale);
  given.take("labels", options.pictures.labels_file);
  given.take("boxes", options.boxes, names(BoxLayout()));
  given.take("overlap", options.overlap);
  given.take("random_weights", options.random_weights);
  given.take("phase", options.phase, std::to_array<std::string_view>({"train", "test"}));
  given.take("level", options.level);
  given.take("stages", options.stages);
  given.take("layer_aliases", options.layer_aliases);
  given.take("blobs", options.blobs);
  given.take("crop", options.crop, std::to_array<std::string_view>({"ask", "corner", "aligned"}));
  std::map<std::string, nb::object> makers;
  given.take("custom_layers", makers);
  for (const auto& [type, maker] : makers) options.custom_layers[type] = custom_layer_type(maker);
  return options;
}

SessionOptions session_options(const std::string& device, int threads, const std::string& precision, bool tune) {
  SessionOptions options{.threads = threads, .precision = parse_precision(precision), .tune = tune};
  parse_device(device, options);
  return options;
}

}  // namespace netc::python
