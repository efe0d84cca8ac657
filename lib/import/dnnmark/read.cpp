#include <strings.h>

#include <algorithm>
#include <map>
#include <optional>

#include "caffe/limits.h"
#include "caffe/read/net.h"
#include "data/text_lines.h"
#include "dnnmark/dnnmark.h"
#include "dnnmark/sections.h"
#include "importer/file_start.h"
#include "importer/messages.h"

namespace netc::dnnmark {
namespace {

using caffe::Net;

constexpr std::size_t kMostProblems = 100;
constexpr std::size_t kMostLayers = 100'000;

std::string_view without_blanks(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// DNNMark has only whole lines of comment, but it reads a number that has one after it. A name may hold the sign.
std::string_view without_comment(std::string_view line) {
  return line.starts_with('#') ? "" : without_blanks(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

void require_size(const std::filesystem::path& path, std::size_t bytes) {
  if (bytes <= caffe::kMaxPrototxtBytes) return;
  throw Error(ErrorKind::kFile, fmt::format("it is past the limit of {} MB", caffe::kMaxPrototxtBytes >> 20), {path});
}

class Reader {
 public:
  Reader(const std::filesystem::path& path, std::string_view bytes)
      : net_{.file = path, .find_own_type = find_layer_type} {
    require_size(path, bytes.size());
    TextLines lines(path, bytes);
    while (net_.errors.size() < kMostProblems) {
      const std::optional<std::string> line = lines.next();
      if (!line) break;
      if (sections_.size() > kMostLayers) {
        throw Error(ErrorKind::kFile, fmt::format("it is past the limit of {} layers", kMostLayers), {net_.file});
      }
      attempt(lines.location(), [&] { read_line(without_comment(*line), lines.location().line); });
    }
    // Any other complaint might only follow from a line that was not understood.
    if (net_.errors.empty()) within({net_.file}, [&] { connect_layers(); });
  }

  Net net() && { return std::move(net_); }

 private:
  template <class Work>
  void attempt(const Location& location, const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      net_.errors.push_back(error.within(location));
    }
  }

  void read_line(std::string_view line, int number) {
    if (line.starts_with('[')) {
      is_in_section_ = false;
      require(line.ends_with(']'), "the section's name has no end; close it with ]");
      sections_.emplace_back(without_blanks(line.substr(1, line.size() - 2)), number);
      is_in_section_ = true;
      return;
    }
    const std::size_t sign = line.find('=');
    // DNNMark passes over a title. The keys of an unknown section cannot be judged.
    if (line.empty() || (!is_in_section_ && (sign == std::string_view::npos || !net_.errors.empty()))) return;
    require(is_in_section_, "this key comes before any section; start the file with [DNNMark]");
    require(sign != std::string_view::npos, "this line has no '='; write key=value, or start a comment with #");
    sections_.back().set(without_blanks(line.substr(0, sign)), without_blanks(line.substr(sign + 1)));
  }

  void connect_layers() {
    require(!sections_.empty() && sections_.front().type == kGeneralSection,
            "it does not start with the section [DNNMark]; put that first, with run_mode=standalone or composed");
    require(sections_.size() > 1, "it has no layers; add a section such as [Convolution]");
    is_composed_ = sections_.front().settings.at("run_mode") == "composed";
    for (const Section& section : sections_) taken_.emplace(section.name, 0);
    for (const Section& section : std::span(sections_).subspan(1)) {
      attempt({net_.file, section.line, section.name}, [&] { add_layer(section); });
    }
  }

  // A name that no layer and no blob has.
  std::string fresh_name(const std::string& stem) {
    std::string name = stem;
    while (!taken_.emplace(name, 0).second) name = fmt::format("{}_{}", stem, ++taken_[stem] + 1);
    return name;
  }

  void add_layer(const Section& section) {
    require(section.type != kGeneralSection, "[DNNMark] comes a second time; keep only the first");
    const bool repeats = latest_.contains(section.name);
    const std::string name = section.name.empty() ? fresh_name(section.type)
                             : repeats            ? fresh_name(section.name)
                                                  : section.name;
    if (repeats && !section.name.empty()) {
      net_.warnings.emplace_back(ErrorKind::kModel,
                                 "an earlier layer has its name, so it gets a number; give it a name of its own",
                                 Location{net_.file, section.line, name});
    }
    std::optional<std::string> bottom;
    attempt({net_.file, section.line, name}, [&] { bottom = bottom_of(section, name); });
    latest_[section.name] = name;
    if (!bottom) return;
    caffe::NetLayer& layer = net_.layers.emplace_back(
        caffe::NetLayer{.line = section.line, .parameters = std::make_shared<Settings>(section.settings)});
    layer.definition.set_name(name);
    layer.definition.set_type(section.type);
    layer.definition.add_bottom(*bottom);
    layer.definition.add_top(name);
  }

  // Declares an input if the layer has its own.
  std::string bottom_of(const Section& section, const std::string& name) {
    Shape sizes;
    for (const char* key : {"n", "c", "h", "w"}) sizes.push_back(section.settings.value(key, Index{0}));
    const auto missing = std::ranges::count(sizes, 0);
    if (is_composed_ && !section.previous_layer.empty() && section.previous_layer != "null") {
      require(missing > 0, "it has both sizes and a previous layer; remove n, c, h and w, or set previous_layer=null");
      return previous_top(section.previous_layer);
    }
    require(missing == 0, "it lacks {} of its input's sizes; give it n, c, h and w, or {}", missing,
            is_composed_ ? "a previous_layer" : "set run_mode=composed so that previous_layer counts");
    const bool is_first = net_.header.input().empty() && (is_composed_ || sections_.size() == 2);
    net_.header.add_input(fresh_name(is_first ? "data" : name + ".data"));
    net_.header.add_input_shape()->mutable_dim()->Add(sizes.begin(), sizes.end());
    return *net_.header.input().rbegin();
  }

  std::string previous_top(const std::string& previous) const {
    if (const auto known = latest_.find(previous); known != latest_.end()) return known->second;
    std::vector<std::string_view> names;
    if (net_.errors.size() < kMaxSuggestions) {
      for (const auto& [written, top] : latest_) names.emplace_back(written);
    }
    const std::string_view near = nearest(previous, names);
    fail(ErrorKind::kModel, "its previous_layer, '{}', is no earlier layer{}; correct the name", previous,
         near.empty() ? "" : fmt::format(" (the nearest is '{}')", near));
  }

  Net net_;
  std::vector<Section> sections_;
  bool is_in_section_ = false;
  bool is_composed_ = false;
  std::map<std::string, Index> taken_;         // For each name, how many others have been made from it.
  std::map<std::string, std::string> latest_;  // For each name that was written, the last such layer's own.
};

bool starts_as_configuration(std::string_view bytes) {
  bytes = without_blanks(without_byte_order_mark(bytes));
  while (bytes.starts_with('#'))
    bytes = without_blanks(bytes.substr(std::min(bytes.find_first_of("\r\n"), bytes.size())));
  return bytes.starts_with("[DNNMark]");
}

}  // namespace

// By its name too, so that its own reader says what is wrong with it.
FileKind DnnMarkImporter::recognize(const std::filesystem::path& path, std::string_view start) const {
  const bool is_named = strcasecmp(path.extension().c_str(), ".dnnmark") == 0 && !is_binary(start);
  return is_named || starts_as_configuration(start) ? FileKind::kWholeModel : FileKind::kUnknown;
}

void DnnMarkImporter::check_start(const std::filesystem::path& path, FileKind /*role*/) const {
  const FileBytes start = telling_start(path, {});
  if (const char* cause = stranger_cause(start.bytes())) throw Error(ErrorKind::kFile, cause, {path});
  if (is_binary(start.bytes())) throw Error(ErrorKind::kFile, "it is binary data; check the file's name", {path});
  require_size(path, start.file_size());
}

Net DnnMarkImporter::read_net(const ModelFiles& files, const std::optional<caffe::Caffemodel>& /*model*/,
                              const ModelOptions& /*options*/) const {
  if (!files.held.contains(files.net)) check_start(files.net, FileKind::kNet);
  return Reader(files.net, open_file(files.net, files.held).bytes()).net();
}

}  // namespace netc::dnnmark
