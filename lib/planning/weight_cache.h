#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "base/tensor.h"

namespace netc {

// Weights in the forms that kernels read. Each is made once, so that planning for a new input size is quick.
// Copies share their entries, and may be used by different threads.
template <class Packed = Tensor>
class WeightCache {
 public:
  // `form` says everything, besides the source, that the result of make() depends on.
  template <class Make>
  Packed get(const Tensor& source, std::string form, const Make& make) {
    Key key{TensorStorage::identity(source), source.shape(), std::move(form)};
    const std::scoped_lock lock(shared_->mutex);
    std::map<Key, Entry>& entries = shared_->entries;
    auto entry = entries.find(key);
    if (entry == entries.end()) {
      source.data();  // Expands it here, where that may throw, and not on one of make()'s threads.
      entry = entries.emplace(std::move(key), Entry{source, make()}).first;
      TensorStorage::put_aside(source);
    }
    return entry->second.result;
  }

 private:
  using Key = std::tuple<const void*, Shape, std::string>;
  struct Entry {
    Tensor source;  // Keeps its address from being used again.
    Packed result;
  };

  struct Shared {
    std::recursive_mutex mutex;  // One form may be made from another.
    std::map<Key, Entry> entries;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace netc
