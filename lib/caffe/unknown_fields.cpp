#include "caffe/unknown_fields.h"

#include <algorithm>
#include <set>

#include "caffe/messages.h"

namespace netc::caffe {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr int kFirstTextOnlyNumber = 20001;  // See caffe.proto.

// Of nets and layers, in forks or in the wrong generation: learning rates, number formats and memory use.
bool is_training_setting(std::string_view name) {
  static const std::set<std::string_view> settings = {
      "blobs_lr",     "weight_decay",  "lr_mult",      "decay_mult",    "force_backward",      "propagate_down",
      "forward_type", "backward_type", "forward_math", "backward_math", "eltwise_mem_sharing", "reduce_buckets",
      "mem_param",    "engine",        "debug"};
  if (name.starts_with("default_")) name.remove_prefix(std::string_view("default_").size());
  return settings.contains(name) || name.starts_with("global_grad_scale");
}

bool holds(const Descriptor* block, const Descriptor* message) {
  for (int i = 0; block != nullptr && i < block->field_count(); ++i) {
    if (holds(block->field(i)->message_type(), message)) return true;
  }
  return block == message;
}

std::vector<const FieldDescriptor*> blocks_of(const LayerType& type) {
  std::vector<const FieldDescriptor*> blocks;
  for (const std::string_view name : type.blocks) {
    if (!name.empty()) blocks.push_back(pb::LayerParameter::descriptor()->FindFieldByName(std::string(name)));
  }
  return blocks;
}

bool is_layer(const Descriptor* message) {
  return message == pb::LayerParameter::descriptor() || message == pb::V1LayerParameter::descriptor() ||
         message == pb::V0LayerParameter::descriptor();
}

}  // namespace

bool could_change_result(const UnknownField& field, const LayerType* type) {
  const Descriptor* message = field.message;
  if (type == nullptr) return !is_training_setting(field.name);
  if (message == pb::NetStateRule::descriptor() || message == pb::BlobProto::descriptor()) return true;
  if (message == pb::ParamSpec::descriptor()) return is_misspelling(field.name, "name");
  if (message == pb::FillerParameter::descriptor() || message == pb::SaveOutputParameter::descriptor()) return false;
  if (is_layer(message)) {
    // How a data layer would fetch its values does not matter, since the caller supplies them.
    return type->is_source() ? is_misspelling(field.name, "include") || is_misspelling(field.name, "exclude")
                             : !is_training_setting(field.name);
  }
  return std::ranges::any_of(blocks_of(*type),
                             [&](const auto* block) { return holds(block->message_type(), message); });
}

Error unknown_field_error(const UnknownField& field, const Net& net) {
  const std::string& block = field.message->name();
  if (net.is_binary) {
    return {
        ErrorKind::kModel,
        fmt::format("field number {} of {} means different things in different forks; name the model's prototxt too",
                    field.name, block)};
  }
  std::vector<std::string_view> known(field.message->field_count());
  for (int i = 0; i < std::ssize(known); ++i) known[i] = field.message->field(i)->name();
  return {ErrorKind::kModel,
          fmt::format("{} has no field '{}', and ignoring it could change the result (the nearest known is '{}'); "
                      "correct it, or remove it if it has no effect",
                      block, field.name, nearest(field.name, known)),
          {net.file, field.line}};
}

bool needs_prototxt(const LayerType& type) {
  return std::ranges::any_of(blocks_of(type),
                             [](const auto* block) { return block->number() >= kFirstTextOnlyNumber; });
}

}  // namespace netc::caffe
