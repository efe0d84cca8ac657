#include "caffe/read/net.h"

#include <map>

#include "caffe/layer_types.h"

namespace netc::caffe {
namespace {

constexpr std::string_view kPaddingType = "padding";

// But for a few, the generations spell a type alike except for case and underscores.
std::string current_type(const std::string& old) {
  static const std::map<std::string, std::string> renamed = {{"conv", "Convolution"},
                                                             {"pool", "Pooling"},
                                                             {"images", "ImageData"},
                                                             {"softmax_loss", "SoftmaxWithLoss"},
                                                             {"SOFTMAX_LOSS", "SoftmaxWithLoss"}};
  if (renamed.contains(old)) return renamed.at(old);
  const LayerType* type = find_layer_type_loosely(old);
  return type == nullptr ? old : std::string(type->name);
}

// Both generations keep these in lists of their own, where the current one has a ParamSpec for each blob.
template <class Old>
void copy_learning(const Old& old, pb::LayerParameter& layer) {
  while (layer.param_size() < std::max(old.blobs_lr_size(), old.weight_decay_size())) layer.add_param();
  for (int i = 0; i < old.blobs_lr_size(); ++i) layer.mutable_param(i)->set_lr_mult(old.blobs_lr(i));
  for (int i = 0; i < old.weight_decay_size(); ++i) layer.mutable_param(i)->set_decay_mult(old.weight_decay(i));
  layer.mutable_blobs()->MergeFrom(old.blobs());
}

template <class Block>
void copy_weighted(const pb::V0LayerParameter& old, Block& block) {
  block.set_num_output(old.num_output());
  if (old.has_biasterm()) block.set_bias_term(old.biasterm());
  if (old.has_weight_filler()) *block.mutable_weight_filler() = old.weight_filler();
  if (old.has_bias_filler()) *block.mutable_bias_filler() = old.bias_filler();
}

void copy_transformation(const pb::V0LayerParameter& old, pb::LayerParameter& layer) {
  if (old.has_scale()) layer.mutable_transform_param()->set_scale(old.scale());
  if (old.has_meanfile()) layer.mutable_transform_param()->set_mean_file(old.meanfile());
  if (old.has_cropsize()) layer.mutable_transform_param()->set_crop_size(old.cropsize());
  if (old.has_mirror()) layer.mutable_transform_param()->set_mirror(old.mirror());
}

template <class Block>
Block& copy_source(const pb::V0LayerParameter& old, Block& block) {
  block.set_source(old.source());
  block.set_batch_size(old.batchsize());
  return block;
}

// V0 has one flat list of fields for all types.
void copy_v0(const pb::V0LayerParameter& old, pb::LayerParameter& layer) {
  layer.set_name(old.name());
  layer.set_type(current_type(old.type()));
  copy_learning(old, layer);
  copy_transformation(old, layer);
  const std::string& type = layer.type();
  if (type == "Convolution" || type == "Im2col") {
    pb::ConvolutionParameter& block = *layer.mutable_convolution_param();
    copy_weighted(old, block);
    if (old.has_kernelsize()) block.add_kernel_size(old.kernelsize());
    if (old.has_pad()) block.add_pad(old.pad());
    if (old.has_stride()) block.add_stride(old.stride());
    if (old.has_group()) block.set_group(old.group());
  } else if (type == "InnerProduct") {
    copy_weighted(old, *layer.mutable_inner_product_param());
  } else if (type == "Pooling" || type == kPaddingType) {
    pb::PoolingParameter& block = *layer.mutable_pooling_param();
    block.set_pool(old.pool());
    if (old.has_kernelsize()) block.set_kernel_size(old.kernelsize());
    if (old.has_pad()) block.set_pad(old.pad());
    if (old.has_stride()) block.set_stride(old.stride());
  } else if (type == "LRN") {
    pb::LRNParameter& block = *layer.mutable_lrn_param();
    block.set_local_size(old.local_size());
    block.set_alpha(old.alpha());
    block.set_beta(old.beta());
    block.set_k(old.k());
  } else if (type == "Dropout") {
    layer.mutable_dropout_param()->set_dropout_ratio(old.dropout_ratio());
  } else if (type == "Concat") {
    layer.mutable_concat_param()->set_concat_dim(old.concat_dim());
  } else if (type == "Data") {
    copy_source(old, *layer.mutable_data_param());
  } else if (type == "HDF5Data") {
    copy_source(old, *layer.mutable_hdf5_data_param());
  } else if (type == "WindowData") {
    copy_source(old, *layer.mutable_window_data_param());
  } else if (type == "ImageData") {
    pb::ImageDataParameter& block = copy_source(old, *layer.mutable_image_data_param());
    block.set_new_height(old.new_height());
    block.set_new_width(old.new_width());
  } else if (type == "InfogainLoss" && old.has_source()) {
    layer.mutable_infogain_loss_param()->set_source(old.source());
  }
}

void copy_blocks(const pb::V1LayerParameter& old, pb::LayerParameter& layer) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  pb::V1LayerParameter::GetReflection()->ListFields(old, &fields);
  for (const auto* field : fields) {
    if (!field->name().ends_with("_param")) continue;
    pb::LayerParameter::GetReflection()
        ->MutableMessage(&layer, pb::LayerParameter::descriptor()->FindFieldByName(field->name()))
        ->CopyFrom(pb::V1LayerParameter::GetReflection()->GetMessage(old, field));
  }
}

}  // namespace

pb::LayerParameter upgrade(const pb::V1LayerParameter& old) {
  pb::LayerParameter layer;
  layer.set_name(old.name());
  if (old.has_fork_type()) layer.set_type(current_type(old.fork_type()));
  if (old.has_type()) layer.set_type(current_type(pb::V1LayerParameter::LayerType_Name(old.type())));
  *layer.mutable_bottom() = old.bottom();
  *layer.mutable_top() = old.top();
  *layer.mutable_include() = old.include();
  *layer.mutable_exclude() = old.exclude();
  *layer.mutable_loss_weight() = old.loss_weight();
  for (const std::string& name : old.param()) layer.add_param()->set_name(name);
  for (int i = 0; i < std::min(old.blob_share_mode_size(), layer.param_size()); ++i) {
    layer.mutable_param(i)->set_share_mode(static_cast<pb::ParamSpec::DimCheckMode>(old.blob_share_mode(i)));
  }
  copy_learning(old, layer);
  copy_blocks(old, layer);
  if (old.has_layer()) copy_v0(old.layer(), layer);
  return layer;
}

void fold_padding_layers(Net& net) {
  const auto is_padding = [](const NetLayer& layer) {
    const pb::LayerParameter& definition = layer.definition;
    return definition.type() == kPaddingType && definition.bottom_size() == 1 && definition.top_size() == 1;
  };
  std::map<std::string, const pb::LayerParameter*> padded;  // By blob.
  for (NetLayer& layer : net.layers) {
    pb::LayerParameter& reader = layer.definition;
    for (std::string& bottom : *reader.mutable_bottom()) {
      const auto padding = padded.find(bottom);
      if (padding == padded.end()) continue;
      const auto pad = padding->second->pooling_param().pad();
      if (reader.type() == "Convolution" && reader.bottom_size() == 1) {
        reader.mutable_convolution_param()->clear_pad();
        reader.mutable_convolution_param()->add_pad(pad);
      } else if (reader.type() == "Pooling") {
        reader.mutable_pooling_param()->set_pad(pad);
      } else {
        throw Error(ErrorKind::kModel, "only a convolution or a pooling may read a padding layer; remove the padding",
                    net.locate(layer));
      }
      bottom = padding->second->bottom(0);
    }
    for (const std::string& top : reader.top()) padded.erase(top);
    if (is_padding(layer)) padded[reader.top(0)] = &reader;
  }
  std::erase_if(net.layers, is_padding);
}

}  // namespace netc::caffe
