#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

namespace netc::python {

// Makes a call into the interpreter that may wait for its lock. Once it is shutting down, it ends any other thread that
// does so by unwinding its stack, which through our frames would abort the process. Such a thread sleeps instead.
template <class Call>
decltype(auto) enter_interpreter(const Call& call) noexcept {
  try {
    return call();
  } catch (...) {
    while (true) pause();
  }
}

// Other Python threads run while it lives. Use it around all calls of the library, or bind them with Released().
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    enter_interpreter([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// For calls from the library back into Python.
class HeldGil {
 public:
  HeldGil() = default;
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;
  ~HeldGil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = enter_interpreter([] { return PyGILState_Ensure(); });
};

}  // namespace netc::python
