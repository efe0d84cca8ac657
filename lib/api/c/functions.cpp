#include <algorithm>

#include "api/c/errors.h"
#include "api/device.h"
#include "base/shape.h"
#include "netc/netc.h"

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
  std::vector<Tensor> tensors;
  tensors.reserve(count);
  for (const NetcInput& input : array_of(inputs, count, "inputs"))
    tensors.push_back(Tensor::view(shape_from(input.shape), input.values));
  return tensors;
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
  return guarded([&] {
    *given(session, "session") = nullptr;
    SessionOptions options{.threads = threads};
    if (device != nullptr) parse_device(device, options);
    *session = new NetcSession{Session(given(model, "model")->model, options)};
  });
}

const char* netc_session_device(const NetcSession* session) {
  return session == nullptr ? "" : session->session.device().c_str();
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
    std::vector<std::span<float>> buffers;
    for (const NetcOutput& output : for_each_output(given(session, "session")->session, outputs, output_count))
      buffers.push_back(array_of(output.values, output.capacity, "outputs[].values"));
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

void netc_model_free(NetcModel* model) { delete model; }

void netc_session_free(NetcSession* session) { delete session; }
