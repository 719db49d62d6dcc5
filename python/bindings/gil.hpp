#pragma once

#include <pybind11/pybind11.h>

#include "planish/execution.hpp"

namespace planish::python {

namespace py = pybind11;

/// Gives up the GIL for its lifetime, but for short calls back into Python.
class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() { PyEval_RestoreThread(state_); }

  /// `call` uses Python's C API, and returns false if that raised an exception.
  template <class Call>
  void call_back(const Call& call) const {
    PyEval_RestoreThread(state_);
    const struct Leave {
      ~Leave() { PyEval_SaveThread(); }
    } leave;
    if (!call()) throw py::error_already_set();
  }

 private:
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
