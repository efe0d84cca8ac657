#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "opencl/resources.h"
#include "planning/host_call.h"
#include "planning/memory.h"

namespace netc::opencl {

// Throws unless it fits the kernels' 32-bit indices.
std::int32_t to_int(Index value);

// The fields of a scalar or a struct as a kernel takes it. All are four bytes long.
class Words {
 public:
  template <class... Fields>
  explicit Words(const Fields&... fields) {
    (add(fields), ...);
  }

  void add(Index value) { words_.push_back(to_int(value)); }
  void add(int value) { words_.push_back(value); }
  void add(float value);
  void add(const WindowAxis& reach);
  void add(const Words& more) { words_.insert(words_.end(), more.words_.begin(), more.words_.end()); }

  std::span<const std::int32_t> values() const { return words_; }
  // The same bytes, for upload().
  Tensor as_tensor() const;

 private:
  std::vector<std::int32_t> words_;
};

// How a kernel's results may be kept under --precision=fp16.
enum class Storage {
  kFloat,  // Indices, and values that need the range or the digits.
  kHalf,
  kAsInput,  // As the kernel's first operand is.
};

// A kernel's OPERAND(name).
struct NamedOperand {
  std::string name;
  Operand operand;
  std::optional<Storage> written;
};

struct LocalMemory {
  Index bytes = 0;
};

// The integer that a kernel sets when an index in the data is out of range.
struct FaultFlag {};

using Argument = std::variant<NamedOperand, Words, DeviceBuffer, LocalMemory, FaultFlag>;

// Innermost axis first.
using Extent = std::array<Index, 3>;

// One run of the kernel in cl/<kernel>.cl. Arguments are added in the kernel's order.
struct Launch {
  std::string kernel;
  Index lanes = 1;
  Index group_size = 1;
  Index groups = 0;
  bool is_aligned = true;  // Whether every operand so far is whole vectors at aligned addresses.
  std::map<std::string, std::string> definitions;  // Each distinct set is a program to build, so none holds a size.
  std::vector<Argument> arguments;
  ProfileRow row;

  Launch& define(const std::string& name, Index value);
  Launch& reads(std::string name, const Operand& operand);
  Launch& writes(std::string name, const Operand& operand, Storage storage);
  Launch& with(Argument argument);

  // The grid of one work-item for each vector of channels, each `run` pixels and each row.
  Extent grid_over(const Layout& layout, Index run = 1) const;
  std::vector<const NamedOperand*> operands() const;
};

using Call = std::variant<Launch, HostCall>;

// A graph as calls on buffers that have no memory yet.
struct Program : Memory {
  std::vector<Call> calls;
  std::vector<View> lists;  // Vectors of indices, which end at the first -1.
};

}  // namespace netc::opencl
