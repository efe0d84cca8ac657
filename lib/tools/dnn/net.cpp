#include <algorithm>
#include <chrono>
#include <mutex>

#include "api/model_data.h"
#include "api/program_cache.h"
#include "dnn/arrays.h"
#include "dnn/program.h"
#include "dnn/registry.h"
#include "dnn/remedies.h"
#include "dnn/sizes.h"
#include "dnn/weights.h"
#include "inspect/inspect.h"

namespace netc::dnn_core {
namespace {

constexpr const char* kCppRegistrar = "CV_DNN_REGISTER_LAYER_CLASS";

// Loading them then takes no weights from beside the net.
ModelFiles detached(ModelFiles files) {
  files = hold(std::move(files));
  files.in_memory = files.in_memory || !format_of(files).weights_extension.empty();
  return files;
}

std::vector<Shape> shapes_given(const std::vector<Array>& inputs) {
  std::vector<Shape> shapes(inputs.size());
  std::ranges::transform(inputs, shapes.begin(), &Array::shape);
  return shapes;
}

template <class Work>
auto for_caller(const Caller& caller, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw in_opencv_terms(error, caller);
  }
}

std::size_t bytes_held(const ModelFiles& files) {
  std::size_t bytes = 0;
  for (const auto& [path, file] : files.held) bytes += file.bytes().size();
  return bytes;
}

}  // namespace

class Net::State {
 public:
  State(const ModelFiles& given, const char* registrar)
      : files(detached(given)), layers(files), weights(files), programs(bytes_held(files)), registrar_(registrar) {}

  Caller caller(std::span<const Shape> inputs) const { return {inputs, registrar_}; }

  ModelOptions options_at(const std::vector<Shape>& inputs) {
    if (inputs.size() > layers.inputs.size())
      fail(ErrorKind::kInput, "got {} inputs, but the net has {}", inputs.size(), layers.inputs.size());
    ModelOptions options;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].empty()) options.input_shapes[layers.inputs[i]] = inputs[i];
    }
    if (format_of(files).name == "Caffe") {
      options.crop = CropMode::kCorner;
      options.custom_layers = registered_layers();
    }
    const std::scoped_lock lock(mutex);
    options.blobs = weights.assigned();
    return options;
  }

  std::shared_ptr<const Program> program_for(const ProgramKey& key, const std::vector<Array>& inputs,
                                             const Settings& settings, Names& notes) {
    const std::scoped_lock lock(mutex);
    if (const std::tuple wanted(settings.target, settings.fuse, settings.winograd); wanted != compiled_for_) {
      compiled_for_ = wanted;
      programs.clear();
    }
    std::shared_ptr<const Program> program = programs[key];
    if (program && program->threads() == settings.threads) return program;
    program = program ? std::make_shared<Program>(*program, settings.threads, recurrence_)
                      : compile(key, shapes_given(inputs), settings, notes);
    return programs[key] = program;
  }

  const ModelFiles files;
  const Layers layers;
  std::recursive_mutex mutex;  // For the next two. A custom layer may use its net while that is compiled.
  Weights weights;
  ProgramCache<ProgramKey, std::shared_ptr<const Program>> programs;

 private:
  std::shared_ptr<Program> compile(const ProgramKey& key, const std::vector<Shape>& inputs, const Settings& settings,
                                   Names& notes) {
    std::vector<Top> tops;
    for (const std::string& name : key.names) {
      const std::vector<Top> own = layers.tops(name);
      tops.insert(tops.end(), own.begin(), key.all_tops ? own.end() : own.begin() + 1);
    }
    ModelOptions options = options_at(inputs);
    if (options.input_shapes.empty() && !layers.inputs.empty())
      fail(ErrorKind::kInput, "the net has no input yet; call setInput first");
    for (const Top& top : tops) {
      if (std::ranges::count(options.outputs, top.value) == 0) options.outputs.push_back(top.value);
    }
    options.fuse = settings.fuse || format_of(files).is_converted;
    const Model model = load_model(files, options);
    notes = model.notes();
    return std::make_shared<Program>(model, layers, tops, settings, recurrence_, notes);
  }

  const char* registrar_;
  std::tuple<int, bool, bool> compiled_for_;
  RecurrentState recurrence_;
};

Net Net::from_files(const std::string& net, const std::string& weights) {
  return {for_caller({}, [&] { return weights.empty() ? name_model(net) : name_model(net, weights); }), kCppRegistrar};
}

Net Net::from_memory(const char* net, std::size_t net_bytes, const char* weights, std::size_t weights_bytes) {
  return {for_caller({}, [&] { return files_in_memory({net, net_bytes}, {weights, weights_bytes}); }), kCppRegistrar};
}

Net::Net(const ModelFiles& files, const char* registrar)
    : state_(for_caller({}, [&] { return std::make_shared<State>(files, registrar); })) {}

const std::vector<LayerName>& Net::layers() const { return state_->layers.names; }

const std::vector<Shape>& Net::input_shapes() const { return state_->layers.input_shapes; }

int Net::id_of(const std::string& layer) const { return state_->layers.id_of(layer); }

const std::vector<int>& Net::unconnected() const { return state_->layers.unconnected; }

std::size_t Net::count_tops(const std::string& name) const { return state_->layers.tops(name).size(); }

std::vector<Array> Net::blobs(int layer) const {
  const std::scoped_lock lock(state_->mutex);
  std::vector<Array> copies;
  for (const Tensor& blob : for_caller({}, [&] { return state_->weights.of(state_->layers.at(layer)); }))
    copies.push_back(to_array(copy_of(blob)));
  return copies;
}

void Net::assign(int layer, const std::vector<Array>& blobs) {
  std::vector<Tensor> tensors(blobs.size());
  std::ranges::transform(blobs, tensors.begin(), to_tensor);
  const std::scoped_lock lock(state_->mutex);
  if (for_caller({}, [&] { return state_->weights.assign(state_->layers.at(layer), tensors); }))
    state_->programs.clear();
}

Run Net::forward(const Names& names, bool all_tops, const std::vector<Array>& inputs, const Settings& settings) const {
  ProgramKey key{names.empty() ? Names{""} : names, all_tops};
  for (std::size_t i = 0; i < std::min(inputs.size(), state_->layers.inputs.size()); ++i) {
    const Shape& shape = inputs[i].shape;
    key.inputs.push_back(std::ssize(shape));
    for (const Index axis : state_->layers.fixed_axes[i])
      key.inputs.push_back(axis < std::ssize(shape) ? shape[axis] : 0);
  }
  try {
    Run run;
    run.program = state_->program_for(key, inputs, settings, run.notes);
    const auto start = std::chrono::steady_clock::now();
    run.outputs = run.program->run(inputs, settings.heads_suppress);
    run.nanoseconds = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return run;
  } catch (const Error& error) {
    throw in_opencv_terms(error, state_->caller(shapes_given(inputs)));
  }
}

std::vector<double> Net::layer_times(const Run& run, const std::vector<Array>& inputs) const {
  if (!run.program) return std::vector<double>(layers().size() - 1);
  std::vector<double> times = run.program->shares(state_->layers, inputs);
  for (double& time : times) time *= static_cast<double>(run.nanoseconds);
  return times;
}

std::vector<LayerSizes> Net::sizes(const std::vector<Shape>& inputs) const {
  return for_caller(state_->caller(inputs),
                    [&] { return measure_layers(state_->files, state_->layers, state_->options_at(inputs)); });
}

std::string Net::dot(const std::vector<Shape>& inputs) const {
  return for_caller(state_->caller(inputs),
                    [&] { return draw_model(gather_facts(state_->files, state_->options_at(inputs)), {}, "dot"); });
}

Arguments tell_arguments(const std::string& model, const std::string& config, const std::string& framework) {
  const auto kind_of = [](const std::string& path) {
    const Recognition found = recognize_name(path);
    return found.importer && !found.importer->format.is_exported ? found.kind : FileKind::kUnknown;
  };
  const FileKind first = kind_of(model);
  const FileKind second = kind_of(config);
  if (first == FileKind::kNet || second == FileKind::kWeights) return Arguments::kNetAndWeights;
  const std::string name = lower_case(framework);
  const bool is_ours =
      first != FileKind::kUnknown || second == FileKind::kNet || name == "caffe" || name == "darknet" || name == "netc";
  return is_ours ? Arguments::kWeightsAndNet : Arguments::kAnotherFrameworks;
}

}  // namespace netc::dnn_core
