#include "caffe/unknown_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "importer/messages.h"

namespace netc::caffe {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr int kFirstTextOnlyNumber = 20001;  // See caffe.proto.

// In forks or in the wrong generation: learning rates, number formats, memory use and the choice of algorithm.
bool is_training_setting(std::string_view name) {
  static const std::set<std::string_view> settings = {"blobs_lr",
                                                      "weight_decay",
                                                      "lr_mult",
                                                      "decay_mult",
                                                      "force_backward",
                                                      "propagate_down",
                                                      "forward_type",
                                                      "backward_type",
                                                      "forward_math",
                                                      "backward_math",
                                                      "eltwise_mem_sharing",
                                                      "reduce_buckets",
                                                      "mem_param",
                                                      "engine",
                                                      "debug",
                                                      "update_global_stats",
                                                      "conv_algos_override",
                                                      "cudnn_convolution_algo_seeker",
                                                      "cudnn_math_override"};
  if (name.starts_with("default_")) name.remove_prefix(std::string_view("default_").size());
  return settings.contains(name) || name.starts_with("global_grad_scale");
}

// The blocks of forks' layer types that netc lacks. Any other block may be a fork's change to this layer's own type.
bool is_block_of_another_type(std::string_view name) {
  static const std::set<std::string_view> blocks = {"adaptive_bias_channel_param",
                                                    "annotated_data_param",
                                                    "bias_channel_param",
                                                    "box_annotator_ohem_param",
                                                    "dense_crf_param",
                                                    "dense_image_data_param",
                                                    "detection_evaluate_param",
                                                    "domain_transform_param",
                                                    "mat_read_param",
                                                    "mat_write_param",
                                                    "multibox_loss_param",
                                                    "region_loss_param",
                                                    "seg_accuracy_param",
                                                    "segmentation_evaluate_param",
                                                    "smooth_l1_loss_param",
                                                    "unique_label_param",
                                                    "video_data_param",
                                                    "yolo_seg_param",
                                                    "yolov3_param"};
  return blocks.contains(name);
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

bool misspells(const UnknownField& field, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return is_misspelling(field.name, name); });
}

bool is_layer(const Descriptor* message) {
  return message == pb::LayerParameter::descriptor() || message == pb::V1LayerParameter::descriptor() ||
         message == pb::V0LayerParameter::descriptor();
}

}  // namespace

bool could_change_result(const UnknownField& field, const LayerType* type) {
  const Descriptor* message = field.message;
  if (message == pb::NetStateRule::descriptor() || message == pb::BlobProto::descriptor()) return true;
  if (is_training_setting(field.name)) return false;
  if (type == nullptr) return true;
  if (message == pb::ParamSpec::descriptor()) return misspells(field, {"name"});
  if (message == pb::FillerParameter::descriptor() || message == pb::SaveOutputParameter::descriptor()) return false;
  // How a data layer would fetch its values does not matter, since the caller supplies them. Images do take its
  // mean, scale and crop.
  if (message == pb::TransformationParameter::descriptor()) {
    return misspells(field, {"mean_value", "mean_file", "scale", "crop_size"});
  }
  if (is_layer(message)) {
    return type->is_source() ? misspells(field, {"include", "exclude", "transform_param"})
                             : !is_block_of_another_type(field.name);
  }
  return std::ranges::any_of(blocks_of(*type),
                             [&](const auto* block) { return holds(block->message_type(), message); });
}

Error unknown_field_error(const UnknownField& field, const Net& net) {
  const std::string_view block = field.message->name();
  if (net.is_binary) {
    return {ErrorKind::kModel,
            diagnose("field number {} of {} means different things in different forks; name the model's prototxt too",
                     field.name, block)};
  }
  if (!field.value.empty()) {
    const auto* choices = field.message->FindFieldByName(field.name)->enum_type();
    std::vector<std::string_view> values(choices->value_count());
    for (int i = 0; i < std::ssize(values); ++i) values[i] = choices->value(i)->name();
    return {
        ErrorKind::kModel,
        diagnose("{} has no {} '{:.200}'; choose one of {}", block, field.name, field.value, fmt::join(values, ", ")),
        {net.file, field.line}};
  }
  std::vector<std::string_view> known(field.message->field_count());
  for (int i = 0; i < std::ssize(known); ++i) known[i] = field.message->field(i)->name();
  return {ErrorKind::kModel,
          diagnose("{} has no field '{}', and ignoring it could change the result (the nearest known is '{}'); "
                   "correct it, or remove it if it has no effect",
                   block, field.name, nearest(field.name, known)),
          {net.file, field.line}};
}

bool needs_prototxt(const LayerType& type) {
  return std::ranges::any_of(blocks_of(type),
                             [](const auto* block) { return block->number() >= kFirstTextOnlyNumber; });
}

}  // namespace netc::caffe
