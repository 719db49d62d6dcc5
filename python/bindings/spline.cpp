#include "planish/spline.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_spline(py::module_& module) {
  py::class_<Spline, Model>(module, "Spline", py::module_local())
      .def_property_readonly("lam", &Spline::lam)
      .def("pieces", [](const Spline& spline) {
        PiecewisePolynomial pieces = spline.pieces();
        return std::pair(std::move(pieces.breaks), std::move(pieces.coefficients));
      });
  bind_options<SmoothingSplineOptions>(module, "SmoothingSplineOptions")
      .def_readwrite("lam", &SmoothingSplineOptions::lam)
      .def_readwrite("df", &SmoothingSplineOptions::df)
      .def_readwrite("criterion", &SmoothingSplineOptions::criterion);
  bind_fit<SmoothingSpline, Spline, SmoothingSplineOptions>(module, "SmoothingSpline");
  bind_options<PenalizedSplineOptions>(module, "PenalizedSplineOptions")
      .def_readwrite("lam", &PenalizedSplineOptions::lam)
      .def_readwrite("df", &PenalizedSplineOptions::df)
      .def_readwrite("n_basis", &PenalizedSplineOptions::n_basis)
      .def_readwrite("degree", &PenalizedSplineOptions::degree)
      .def_readwrite("penalty_order", &PenalizedSplineOptions::penalty_order)
      .def_readwrite("criterion", &PenalizedSplineOptions::criterion);
  bind_fit<PenalizedSpline, Spline, PenalizedSplineOptions>(module, "PenalizedSpline");
}

}  // namespace planish::python
