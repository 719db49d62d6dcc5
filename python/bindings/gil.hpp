#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>

#include "planish/execution.hpp"

namespace planish::python {

namespace py = pybind11;

/// Gives up the GIL for its lifetime, but for short calls back into Python.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    enter([] { return true; });
  }

  /// `call` uses Python's C API, and returns false if that raised an exception.
  template <class Call>
  void call_back(const Call& call) const {
    const bool succeeded = enter(call);
    const struct Leave {
      ~Leave() { PyEval_SaveThread(); }
    } leave;
    if (!succeeded) throw py::error_already_set();
  }

 private:
  /// As it shuts down, Python before 3.14 ends a daemon thread that wants the GIL by unwinding its
  /// stack, which aborts the process in C++ frames. This thread waits for the end instead.
  template <class Call>
  bool enter(const Call& call) const {
    struct Guard {
      bool unwinding = true;
      ~Guard() {
        while (unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
      }
    } guard;
    PyEval_RestoreThread(state_);
    const bool succeeded = call();
    guard.unwinding = false;
    return succeeded;
  }

  PyThreadState* state_;
};

/// Calls work(execution) without the GIL. Signal handlers still run, and one that raises, as for
/// Ctrl-C, ends the call with its exception.
template <class Work>
decltype(auto) without_gil(int threads, const py::object& progress, const Work& work) {
  const bool reports = !progress.is_none();
  const ReleasedGil gil;
  Execution execution{.threads = threads, .should_stop = [&] {
                        gil.call_back([] { return PyErr_CheckSignals() == 0; });
                        return false;
                      }};
  if (reports) {
    execution.progress = [&](double share) {
      gil.call_back([&] {
        PyObject* result = PyObject_CallFunction(progress.ptr(), "d", share);
        Py_XDECREF(result);
        return result != nullptr;
      });
    };
  }
  return work(execution);
}

}  // namespace planish::python
