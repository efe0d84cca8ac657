#include <algorithm>
#include <charconv>
#include <cmath>
#include <sstream>

#include "common/command_line.h"
#include "common/console.h"

namespace netc::app {
namespace {

// Nothing unless all the text is one such number.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

float parse_share(std::string_view option, std::string_view noun, std::string_view value) {
  const double share = number_in<double>(value).value_or(-1);
  if (!(share >= 0 && share <= 1))
    fail(ErrorKind::kUsage, "{} takes a {} from 0 to 1, but got '{}'", option, noun, value);
  return static_cast<float>(share);
}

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

  // A whole number from 1 on.
  Index size_in(std::string_view part) const {
    const Index size = number_in<Index>(part).value_or(0);
    if (size < 1) refuse();
    return size;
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

// Empty unless all the text is finite numbers or fractions, with commas between them.
std::vector<float> parse_numbers(const std::string& text) {
  std::vector<float> numbers;
  std::istringstream rest(text + ',');
  for (char separator = 0; rest.peek() != EOF;) {
    double number = 0;
    double divisor = 1;
    if (rest >> number >> separator && separator == '/') rest >> divisor >> separator;
    if (!rest || separator != ',' || !(std::abs(number / divisor) <= std::numeric_limits<float>::max())) return {};
    numbers.push_back(static_cast<float>(number / divisor));
  }
  return numbers;
}

// The sizes may have the "x" that shapes are printed with.
void take_input_shape(const std::string& value, ModelOptions& options) {
  const Assignment assignment("--input-shape", "data=1,3,224,224", value, value.rfind('='), ",x");
  Shape shape = map_each(assignment.parts(), [&](const std::string_view part) { return assignment.size_in(part); });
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

// One number or three, or else a file.
void take_mean(const std::string& value, PictureOptions& options) {
  const std::vector<float> numbers = parse_numbers(value);
  if (numbers.size() == 1 || numbers.size() == 3) {
    options.mean = numbers;
  } else if (value.find_first_not_of("0123456789.,;()[] -") == std::string::npos) {
    fail(ErrorKind::kUsage, "--mean takes one number, three such as 104,117,123, or a file, but got '{}'", value);
  } else {
    options.mean_file = value;
  }
}

void take_scale(const std::string& value, PictureOptions& options) {
  const std::vector<float>& numbers = options.scale = parse_numbers(value);
  if ((numbers.size() != 1 && numbers.size() != 3) || std::ranges::count(numbers, 0.0F) > 0) {
    fail(ErrorKind::kUsage, "--scale takes one number or three, such as 0.017 or 1/255 but not 0, and got '{}'", value);
  }
}

}  // namespace

void add_image_options(CLI::App& command, PictureOptions& options) {
  start_group(command, kImageGroup);
  add_value(command, "--mean", "B,G,R or FILE",
            "Subtracted first: values in the net's order, or a .binaryproto or .npy file",
            [&](const std::string& value) { take_mean(value, options); });
  add_value(command, "--scale", "X or X,X,X", "What then multiplies each value, such as 0.017 or 1/255",
            [&](const std::string& value) { take_scale(value, options); });
  add_choice(command, "--color", options.color, "The net's channels (default: bgr, or gray for one)");
  add_choice(command, "--resize", options.resize,
             "Stretch to the input (default), fill it and keep the centre, run at the image's size, or fit it whole");
  command.add_option("--labels", options.labels_file, "The classes' names, one a line, or an SSD label map")
      ->option_text("FILE");
}

void add_model_options(CLI::App& command, ModelOptions& options) {
  options.on_note = log_note;
  start_group(command, kModelGroup);
  add_list(command, "--output-blob", "NAME", options.outputs,
           "A blob to give in place of the net's own outputs; repeatable");
  add_repeatable(command, "--input-shape", "NAME=1,3,224,224", "An input's shape; repeatable",
                 [&](const std::string& value) { take_input_shape(value, options); });
  add_choice(command, "--boxes", options.boxes,
             "Decode the first output as this detector's, where the file does not say");
  add_value(command, "--overlap", "X",
            "The most that two YOLO boxes of one class may overlap (default: 0.45, or 0.7 from v8 on)",
            [&](const std::string& value) { options.overlap = parse_share("--overlap", "share", value); });
  command.add_flag("--random-weights", options.random_weights, "Give random weights to layers that have none");
  command.add_flag_callback(
      "--no-fuse", [&] { options.fuse = false; }, "Keep every layer apart");
  add_choice<Phase>(command, "--phase", options.phase, {{"test", Phase::kTest}, {"train", Phase::kTrain}},
                    "The phase that the layers' rules see (default: test)");
  add_number(command, "--level", options.level, std::numeric_limits<int>::min(), std::numeric_limits<int>::max(),
             "The level that they see (default: 0)");
  add_list(command, "--stage", "NAME", options.stages, "A stage that they see; repeatable");
  add_repeatable(command, "--layer-alias", "THEIRS=OURS", "Read a fork's layer type as a supported one; repeatable",
                 [&](const std::string& value) { take_layer_alias(value, options); });
  command.add_option("--proto", options.proto, "A fork's caffe.proto, to show its own layers' parameters")
      ->option_text("FILE");
  add_repeatable(command, "--set-weights", "LAYER=FILE.npy[,FILE.npy]", "A layer's weights; repeatable",
                 [&](const std::string& value) { take_set_weights(value, options); });
  add_choice<CropMode>(command, "--crop", options.crop,
                       {{"aligned", CropMode::kAligned}, {"corner", CropMode::kCorner}},
                       "What a Crop without parameters takes: aligned as in HED, or the corner as in BVLC Caffe");
}

void take_rank(const std::string& value, std::map<std::string, Index>& ranks) {
  const Assignment assignment("--low-rank", "fc6=1024", value, value.rfind('='), "");
  assignment.store(ranks, assignment.size_in(assignment.parts().front()));
}

void take_share(const std::string& value, std::map<std::string, double>& shares) {
  const Assignment assignment("--prune", "fc6=0.9 or fc6=90%, above 0 and below 1", value, value.rfind('='), "");
  std::string_view number = assignment.parts().front();
  const bool percent = number.ends_with('%');
  number.remove_suffix(percent ? 1 : 0);
  const double share = number_in<double>(number).value_or(0) / (percent ? 100 : 1);
  if (!(share > 0 && share < 1)) assignment.refuse();
  assignment.store(shares, share);
}

Index parse_whole_number(std::string_view option, std::string_view value, Index least, Index most) {
  const std::optional<Index> number = number_in<Index>(value);
  if (!number || *number < least || *number > most)
    fail(ErrorKind::kUsage, "{} takes a whole number from {} to {}, but got '{}'", option, least, most, value);
  return *number;
}

float parse_threshold(std::string_view value) { return parse_share("--threshold", "score", value); }

Size parse_frame_size(const std::string& value) {
  const std::size_t times = value.find('x');
  const Size size{number_in<Index>(value.substr(0, times)).value_or(0),
                  number_in<Index>(value.substr(times + 1)).value_or(0)};
  if (times == std::string::npos || size.width < 1 || size.height < 1) {
    fail(ErrorKind::kUsage, "--video takes the frames' width and height, such as 640x480, but got '{}'", value);
  }
  return size;
}

}  // namespace netc::app
