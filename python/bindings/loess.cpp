#include "planish/loess.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_loess(py::module_& module) {
  py::enum_<Surface>(module, "Surface", py::module_local())
      .value("exact", Surface::exact)
      .value("interpolate", Surface::interpolate);
  py::class_<Loess, Model>(module, "Loess", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& span, int degree,
                       int robust_iterations, Kernel kernel, std::optional<Index> neighbors,
                       Surface surface, bool scale, Criterion criterion) {
             return call.fit<Loess>(LoessOptions{to_smoothing(span), degree, robust_iterations,
                                                 kernel, neighbors, surface, scale, criterion});
           }),
           "call"_a, "span"_a, "degree"_a, "robust_iterations"_a, "kernel"_a, "neighbors"_a,
           "surface"_a, "scale"_a, "criterion"_a)
      .def_property_readonly("span", &Loess::span)
      .def("window", &Loess::window, "x"_a, "points"_a)
      .def("robustness_weights", &Loess::robustness_weights);
  module.def(
      "lowess",
      [](const VectorView& x, const SeriesView& y, double span, std::optional<Index> neighbors,
         int degree, int robust_iterations, std::optional<Eigen::VectorXd> weights,
         std::optional<Eigen::VectorXd> at, int threads) {
        const LowessOptions options{span,
                                    degree,
                                    robust_iterations,
                                    std::move(weights).value_or(Eigen::VectorXd()),
                                    std::move(at),
                                    neighbors};
        return without_gil(threads, py::none(),
                           [&](const Execution& how) { return lowess(x, y, options, how); });
      },
      "x"_a, "y"_a, "span"_a, "neighbors"_a, "degree"_a, "robust_iterations"_a, "weights"_a, "at"_a,
      "threads"_a);
}

}  // namespace planish::python
