#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "api/device.h"
#include "base/error.h"
#include "base/option_names.h"
#include "base/shape.h"
#include "netc/netc.h"
#include "netc/netc_c.h"

struct NetcModel {
  netc::Model model;
  std::vector<NetcPort> inputs;
  std::vector<NetcPort> outputs;
  std::vector<const char*> notes;
};

struct NetcSession {
  netc::Session session;
};

namespace netc::c {
namespace {

static_assert(NETC_MAX_RANK == kMaxRank);
static_assert(NETC_ERROR_FILE == int(ErrorKind::kFile) && NETC_ERROR_MODEL == int(ErrorKind::kModel) &&
              NETC_ERROR_INPUT == int(ErrorKind::kInput) && NETC_ERROR_DEVICE == int(ErrorKind::kDevice) &&
              NETC_ERROR_USAGE == int(ErrorKind::kUsage));

NetcError out_of_memory{NETC_ERROR_DEVICE, "out of memory"};

std::string as_argument(const OptionUse& use) {
  const std::string_view argument = option_names(use.option).c;
  if (argument.empty()) return as_foreign_flag(use);
  return use.value.empty() ? std::string(argument) : fmt::format(R"({} "{}")", argument, use.value);
}

// One block, with the message after the struct.
NetcError* make_error(ErrorKind kind, const char* message) {
  const std::size_t bytes = std::strlen(message) + 1;
  auto* error = static_cast<NetcError*>(std::malloc(sizeof(NetcError) + bytes));
  if (error == nullptr) return &out_of_memory;
  *error = {static_cast<NetcErrorKind>(kind), static_cast<const char*>(std::memcpy(error + 1, message, bytes))};
  return error;
}

// For the exception that is being handled.
NetcError* current_error() noexcept {
  try {
    try {
      throw;
    } catch (const Error& error) {  // Spelling it takes memory too.
      return make_error(error.kind(), error.diagnostic().describe(as_argument).c_str());
    }
  } catch (const std::bad_alloc&) {
    return &out_of_memory;
  } catch (const std::exception& error) {  // From the file system or the threads.
    return make_error(ErrorKind::kDevice, error.what());
  }
}

// No exception may reach C.
template <class Work>
NetcError* guarded(const Work& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

// The argument of this name, unless it is null.
template <class Pointer>
Pointer given(Pointer pointer, std::string_view name) {
  if (pointer == nullptr) fail(ErrorKind::kUsage, "the argument '{}' is NULL", name);
  return pointer;
}

NetcShape shape_for_c(const Shape& shape) {
  NetcShape result{shape.size()};
  std::ranges::copy(shape, result.sizes);
  return result;
}

Shape shape_from(const NetcShape& shape) {
  if (shape.rank > NETC_MAX_RANK)
    fail(ErrorKind::kUsage, "a shape has {} axes, and the limit is {}", shape.rank, kMaxRank);
  return {shape.sizes, shape.sizes + shape.rank};
}

template <class T>
std::span<T> array_of(T* items, std::size_t count, std::string_view name) {
  return {count == 0 ? items : given(items, name), count};
}

std::string_view bytes_from(const void* bytes, std::size_t count, std::string_view name) {
  return {array_of(static_cast<const char*>(bytes), count, name).data(), count};
}

std::vector<Tensor> tensors_from(const NetcInput* inputs, std::size_t count) {
  return map_each(array_of(inputs, count, "inputs"),
                  [&](const NetcInput& input) { return Tensor::view(shape_from(input.shape), input.values); });
}

template <class T>
std::span<T> for_each_output(const Session& session, T* outputs, std::size_t count) {
  if (const std::size_t wanted = session.model().outputs().size(); count != wanted)
    fail(ErrorKind::kUsage, "output_count is {}, but the net's is {}", count, wanted);
  return array_of(outputs, count, "outputs");
}

ModelOptions options_with(const char* const* outputs) {
  ModelOptions options;
  for (; outputs != nullptr && *outputs != nullptr; ++outputs) options.outputs.emplace_back(*outputs);
  return options;
}

NetcModel* handle_of(const Model& model) {
  NetcModel handle{model};
  for (const InputInfo& input : model.inputs())
    handle.inputs.push_back({input.name.c_str(), shape_for_c(input.shape), input.needed ? 1 : 0});
  for (const OutputInfo& output : model.outputs())
    handle.outputs.push_back({output.name.c_str(), shape_for_c(output.shape), 1});
  for (const std::string& note : model.notes()) handle.notes.push_back(note.c_str());
  return new NetcModel(std::move(handle));
}

void hand_over(const std::vector<Detection>& detections, NetcDetectionCallback take, void* context) {
  given(take, "take");
  for (const auto& [image, label, score, box, name] : detections) {
    const NetcDetection detection{label, name.c_str(), score, box[0], box[1], box[2], box[3]};
    take(context, &detection);
  }
}

template <class Item>
const Item* list_of(const NetcModel* model, std::vector<Item> NetcModel::*items, std::size_t* count) {
  if (count != nullptr) *count = model == nullptr ? 0 : (model->*items).size();
  return model == nullptr ? nullptr : (model->*items).data();
}

}  // namespace
}  // namespace netc::c

using namespace netc;
using namespace netc::c;

const char* netc_version() { return version().data(); }

size_t netc_element_count(const NetcShape* shape) {
  return shape == nullptr || shape->rank > NETC_MAX_RANK ? 0 : element_count({shape->sizes, shape->rank});
}

NetcError* netc_model_load(const char* file, const char* caffemodel, const char* const* outputs, NetcModel** model) {
  return guarded([&] {
    *given(model, "model") = nullptr;
    *model =
        handle_of(Model::load(given(file, "file"), caffemodel == nullptr ? "" : caffemodel, options_with(outputs)));
  });
}

NetcError* netc_model_from_memory(const void* file, size_t file_bytes, const void* caffemodel, size_t caffemodel_bytes,
                                  const char* const* outputs, NetcModel** model) {
  return guarded([&] {
    *given(model, "model") = nullptr;
    *model =
        handle_of(Model::from_memory(bytes_from(file, file_bytes, "file"),
                                     bytes_from(caffemodel, caffemodel_bytes, "caffemodel"), options_with(outputs)));
  });
}

NetcError* netc_model_save(const NetcModel* model, const char* path) {
  return guarded([&] { given(model, "model")->model.save(given(path, "path")); });
}

const NetcPort* netc_model_inputs(const NetcModel* model, size_t* count) {
  return list_of(model, &NetcModel::inputs, count);
}

const NetcPort* netc_model_outputs(const NetcModel* model, size_t* count) {
  return list_of(model, &NetcModel::outputs, count);
}

const char* const* netc_model_notes(const NetcModel* model, size_t* count) {
  return list_of(model, &NetcModel::notes, count);
}

NetcError* netc_session_create(const NetcModel* model, const char* device, int threads, NetcSession** session) {
  return netc_session_create_with_precision(model, device, threads, nullptr, session);
}

NetcError* netc_session_create_with_precision(const NetcModel* model, const char* device, int threads,
                                              const char* precision, NetcSession** session) {
  return guarded([&] {
    *given(session, "session") = nullptr;
    SessionOptions options{.threads = threads};
    if (device != nullptr) parse_device(device, options);
    if (precision != nullptr) options.precision = parse_precision(precision);
    *session = new NetcSession{Session(given(model, "model")->model, options)};
  });
}

const char* netc_session_device(const NetcSession* session) {
  return session == nullptr ? "" : session->session.device().c_str();
}

const char* netc_session_precision(const NetcSession* session) {
  return session == nullptr ? "" : precision_name(session->session.precision());
}

NetcError* netc_session_prepare(const NetcSession* session, const NetcShape* inputs, size_t input_count,
                                NetcShape* outputs, size_t output_count) {
  return guarded([&] {
    const std::span<NetcShape> results = for_each_output(given(session, "session")->session, outputs, output_count);
    std::vector<Shape> shapes;
    for (const NetcShape& shape : array_of(inputs, input_count, "inputs")) shapes.push_back(shape_from(shape));
    std::ranges::transform(session->session.prepare(shapes), results.begin(), shape_for_c);
  });
}

NetcError* netc_session_run(const NetcSession* session, const NetcInput* inputs, size_t input_count,
                            NetcOutput* outputs, size_t output_count) {
  return guarded([&] {
    std::vector<std::span<float>> buffers = map_each(
        for_each_output(given(session, "session")->session, outputs, output_count),
        [&](const NetcOutput& output) { return array_of(output.values, output.capacity, "outputs[].values"); });
    const std::vector<Tensor> results = session->session.run(tensors_from(inputs, input_count), buffers);
    for (std::size_t i = 0; i < results.size(); ++i) outputs[i].shape = shape_for_c(results[i].shape());
  });
}

NetcError* netc_session_profile(const NetcSession* session, const NetcInput* inputs, size_t input_count, int runs,
                                NetcLayerCallback take, void* context) {
  return guarded([&] {
    given(take, "take");
    for (const LayerTime& layer : given(session, "session")->session.profile(tensors_from(inputs, input_count), runs))
      take(context, layer.name.c_str(), layer.type.c_str(), layer.ms);
  });
}

NetcError* netc_session_detect_file(const NetcSession* session, const char* path, float threshold,
                                    NetcDetectionCallback take, void* context) {
  return guarded([&] {
    hand_over(Detector(given(session, "session")->session).in_file(given(path, "path"), threshold), take, context);
  });
}

NetcError* netc_session_detect_pixels(const NetcSession* session, const uint8_t* rgb, int64_t width, int64_t height,
                                      float threshold, NetcDetectionCallback take, void* context) {
  return guarded([&] {
    const Pixels pixels{given(rgb, "rgb"), width, height};
    hand_over(Detector(given(session, "session")->session).in_pixels(pixels, threshold), take, context);
  });
}

void netc_error_free(NetcError* error) {
  if (error != &out_of_memory) std::free(error);
}

void netc_model_free(NetcModel* model) { delete model; }

void netc_session_free(NetcSession* session) { delete session; }
