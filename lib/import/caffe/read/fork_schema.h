#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/dynamic_message.h>

#include <filesystem>
#include <memory>

namespace netc::caffe {

// A fork's own caffe.proto, compiled at run time.
class ForkSchema {
 public:
  explicit ForkSchema(const std::filesystem::path& path);

  // An empty NetParameter, which must not outlive the schema.
  std::unique_ptr<google::protobuf::Message> new_net() const;

 private:
  google::protobuf::DescriptorPool pool_;
  google::protobuf::DynamicMessageFactory factory_;
  const google::protobuf::Message* prototype_ = nullptr;
};

}  // namespace netc::caffe
