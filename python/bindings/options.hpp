#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "planish/selection.hpp"

/// In Python, a `Smoothing` is a number, a list of candidates, or None for a search.
template <>
struct pybind11::detail::type_caster<planish::Smoothing> {
  PYBIND11_TYPE_CASTER(planish::Smoothing, const_name("float | list[float] | None"));

  bool load(handle source, bool /*convert*/) {
    if (isinstance<list>(source)) {
      value = source.cast<std::vector<double>>();
    } else {
      value = source.is_none() ? planish::automatic : source.cast<double>();
    }
    return true;
  }

  static handle cast(const planish::Smoothing& source, return_value_policy /*policy*/,
                     handle /*parent*/) {
    if (source.is_automatic()) return none().release();
    return source.is_fixed() ? pybind11::cast(source.values()[0]).release()
                             : pybind11::cast(source.values()).release();
  }
};

namespace planish::python {

/// Binds an options struct whose constructor takes its fields by name. The caller adds the fields.
template <class Options>
pybind11::class_<Options> bind_options(pybind11::module_& module, const char* name) {
  namespace py = pybind11;
  return py::class_<Options>(module, name, py::module_local())
      .def(py::init([](const py::kwargs& fields) {
        Options options;
        const py::object view = py::cast(&options, py::return_value_policy::reference);
        for (const auto& [field, value] : fields) py::setattr(view, field, value);
        return Options(std::move(options));
      }));
}

}  // namespace planish::python
