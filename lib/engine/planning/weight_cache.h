#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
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
    std::unique_lock listing(shared_->mutex);
    std::shared_ptr<Entry>& known = shared_->entries[std::move(key)];
    if (!known) known = std::make_shared<Entry>(source);
    const std::shared_ptr<Entry> entry = known;
    listing.unlock();
    const std::scoped_lock making(entry->making);
    if (!entry->result) {
      source.data();  // Expands it once, and not on each of make()'s threads.
      entry->result = make();
      TensorStorage::put_aside(source);
    }
    const Packed& result = *entry->result;
    if constexpr (std::is_same_v<Packed, Tensor>) {
      return Tensor::view(result.shape(), result.data(), entry);
    } else {
      return Packed(entry, result.get());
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
    explicit Entry(Tensor from) : source(std::move(from)) {}

    Tensor source;  // Keeps its address from being used again.
    std::mutex making;
    std::optional<Packed> result;
  };
  struct Shared {
    std::mutex mutex;
    std::map<Key, std::shared_ptr<Entry>> entries;
  };
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace netc
