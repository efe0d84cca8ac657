#pragma once

#include <map>
#include <string>
#include <tuple>

#include "base/tensor.h"

namespace netc {

// Weights in the forms that kernels read. Each is made once, so that planning for a new input size is quick.
template <class Packed = Tensor>
class WeightCache {
 public:
  // `form` says everything, besides the source, that the result of make() depends on.
  template <class Make>
  Packed get(const Tensor& source, std::string form, const Make& make) {
    Key key{source.data(), source.shape(), std::move(form)};
    auto entry = entries_.find(key);
    if (entry == entries_.end()) entry = entries_.emplace(std::move(key), Entry{source, make()}).first;
    return entry->second.result;
  }

 private:
  using Key = std::tuple<const float*, Shape, std::string>;
  struct Entry {
    Tensor source;  // Keeps its address from being used again.
    Packed result;
  };

  std::map<Key, Entry> entries_;
};

}  // namespace netc
