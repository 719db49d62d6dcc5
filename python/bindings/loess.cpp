#include "planish/loess.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_loess(py::module_& module) {
  py::enum_<Surface>(module, "Surface", py::module_local())
      .value("exact", Surface::exact)
      .value("interpolate", Surface::interpolate);
  OptionsClass<LoessOptions>(module, "LoessOptions")
      .field("span", &LoessOptions::span)
      .field("degree", &LoessOptions::degree)
      .field("robust_iterations", &LoessOptions::robust_iterations)
      .field("kernel", &LoessOptions::kernel)
      .field("neighbors", &LoessOptions::neighbors)
      .field("surface", &LoessOptions::surface)
      .field("scale", &LoessOptions::scale)
      .field("criterion", &LoessOptions::criterion)
      .field("errors", &LoessOptions::errors);
  bind_fit<Loess, Model, LoessOptions>(module, "Loess")
      .def_property_readonly("span", &Loess::span)
      .def_property_readonly("degree", &Loess::degree)
      .def("window", &Loess::window, "x"_a, "points"_a)
      .def("robustness_weights", &Loess::robustness_weights);
  OptionsClass<LowessOptions>(module, "LowessOptions")
      .field("span", &LowessOptions::span)
      .field("degree", &LowessOptions::degree)
      .field("robust_iterations", &LowessOptions::robust_iterations)
      .field("neighbors", &LowessOptions::neighbors)
      .field("weights", &LowessOptions::weights)
      .field("at", &LowessOptions::at);
  module.def(
      "lowess",
      [](const VectorView& x, const SeriesView& y, const LowessOptions& options, int threads) {
        return run(threads, [&](const Execution& how) { return lowess(x, y, options, how); });
      },
      "x"_a, "y"_a, "options"_a, "threads"_a);
}

}  // namespace planish::python
