#include "planish/loess.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_loess(py::module_& module) {
  py::enum_<Surface>(module, "Surface", py::module_local())
      .value("exact", Surface::exact)
      .value("interpolate", Surface::interpolate);
  bind_options<LoessOptions>(module, "LoessOptions")
      .def_readwrite("span", &LoessOptions::span)
      .def_readwrite("degree", &LoessOptions::degree)
      .def_readwrite("robust_iterations", &LoessOptions::robust_iterations)
      .def_readwrite("kernel", &LoessOptions::kernel)
      .def_readwrite("neighbors", &LoessOptions::neighbors)
      .def_readwrite("surface", &LoessOptions::surface)
      .def_readwrite("scale", &LoessOptions::scale)
      .def_readwrite("criterion", &LoessOptions::criterion);
  bind_fit<Loess, Model, LoessOptions>(module, "Loess")
      .def_property_readonly("span", &Loess::span)
      .def("window", &Loess::window, "x"_a, "points"_a)
      .def("robustness_weights", &Loess::robustness_weights);
  bind_options<LowessOptions>(module, "LowessOptions")
      .def_readwrite("span", &LowessOptions::span)
      .def_readwrite("degree", &LowessOptions::degree)
      .def_readwrite("robust_iterations", &LowessOptions::robust_iterations)
      .def_readwrite("neighbors", &LowessOptions::neighbors)
      .def_readwrite("weights", &LowessOptions::weights)
      .def_readwrite("at", &LowessOptions::at);
  module.def(
      "lowess",
      [](const VectorView& x, const SeriesView& y, const LowessOptions& options, int threads) {
        return without_gil(threads, py::none(),
                           [&](const Execution& how) { return lowess(x, y, options, how); });
      },
      "x"_a, "y"_a, "options"_a, "threads"_a);
}

}  // namespace planish::python
