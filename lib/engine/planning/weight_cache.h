#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>
#include <type_traits>

#include "base/tensor.h"

namespace netc {

// Weights in the forms that kernels read. Each is made once, so that planning for a new input size is quick.
// Copies share their entries, and may be used by different threads. `Packed` is a Tensor or a shared pointer.
template <class Packed = Tensor>
class WeightCache {
 public:
  // `form` says everything, besides the source, that the result of make() depends on.
  template <class Make>
  Packed get(const Tensor& source, std::string form, const Make& make) {
    Key key{TensorStorage::identity(source), source.shape(), std::move(form)};
    const std::scoped_lock lock(shared_->mutex);
    auto entry = shared_->entries.find(key);
    if (entry == shared_->entries.end()) {
      source.data();  // Expands it here, where that may throw, and not on one of make()'s threads.
      entry = shared_->entries.emplace(std::move(key), std::make_shared<const Entry>(Entry{source, make()})).first;
      TensorStorage::put_aside(source);
    }
    const Packed& result = entry->second->result;
    if constexpr (std::is_same_v<Packed, Tensor>) {
      return Tensor::view(result.shape(), result.data(), entry->second);
    } else {
      return Packed(entry->second, result.get());
    }
  }

  // Frees each form of which no result of get() is left. That may have been the last user of another.
  void free_unused() {
    const std::scoped_lock lock(shared_->mutex);
    while (std::erase_if(shared_->entries, [](const auto& entry) { return entry.second.use_count() == 1; }) > 0) {
    }
  }

 private:
  using Key = std::tuple<const void*, Shape, std::string>;
  struct Entry {
    Tensor source;  // Keeps its address from being used again.
    Packed result;
  };
  struct Shared {
    std::recursive_mutex mutex;  // One form may be made from another.
    std::map<Key, std::shared_ptr<const Entry>> entries;
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace netc
