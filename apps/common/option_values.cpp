#include "common/option_values.h"

#include <algorithm>
#include <charconv>

namespace netc::app {
namespace {

// An option's NAME=PART,PART,...
class Assignment {
 public:
  Assignment(std::string_view option, std::string_view example, std::string_view text, std::size_t sign,
             std::string_view separators)
      : option_(option), example_(example), text_(text), name_(text.substr(0, sign)) {
    if (sign == 0 || sign == std::string_view::npos) refuse();
    for (std::size_t end = sign; end < text.size();) {
      const std::size_t start = end + 1;
      end = std::min(text.find_first_of(separators, start), text.size());
      if (end == start) refuse();
      parts_.push_back(text.substr(start, end - start));
    }
  }

  const std::vector<std::string_view>& parts() const { return parts_; }

  [[noreturn]] void refuse() const {
    fail(ErrorKind::kUsage, "{} takes a value such as {}, but got '{}'", option_, example_, text_);
  }

  template <class Value>
  void store(std::map<std::string, Value>& by_name, Value value) const {
    if (!by_name.emplace(name_, std::move(value)).second)
      fail(ErrorKind::kUsage, "{} names '{}' twice", option_, name_);
  }

 private:
  std::string_view option_;
  std::string_view example_;
  std::string_view text_;
  std::string name_;
  std::vector<std::string_view> parts_;
};

}  // namespace

void take_input_shape(const std::string& value, ModelOptions& options) {
  const Assignment assignment("--input-shape", "data=1,3,224,224", value, value.rfind('='), ",x");
  Shape shape;
  for (const std::string_view part : assignment.parts()) {
    Index size = 0;
    const char* end = part.data() + part.size();
    if (std::from_chars(part.data(), end, size).ptr != end || size < 1) assignment.refuse();
    shape.push_back(size);
  }
  assignment.store(options.input_shapes, std::move(shape));
}

void take_layer_alias(const std::string& value, ModelOptions& options) {
  const Assignment assignment("--layer-alias", "MyConv=Convolution", value, value.rfind('='), "");
  assignment.store(options.layer_aliases, std::string(assignment.parts().front()));
}

void take_set_weights(const std::string& value, ModelOptions& options) {
  const Assignment assignment("--set-weights", "conv1=weights.npy,bias.npy", value, value.find('='), ",");
  assignment.store(options.set_weights, Paths(assignment.parts().begin(), assignment.parts().end()));
}

}  // namespace netc::app
