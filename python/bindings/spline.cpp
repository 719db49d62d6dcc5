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
  OptionsClass<SmoothingSplineOptions>(module, "SmoothingSplineOptions")
      .field("lam", &SmoothingSplineOptions::lam)
      .field("df", &SmoothingSplineOptions::df)
      .field("criterion", &SmoothingSplineOptions::criterion)
      .field("errors", &SmoothingSplineOptions::errors);
  bind_fit<SmoothingSpline, Spline, SmoothingSplineOptions>(module, "SmoothingSpline");
  OptionsClass<PenalizedSplineOptions>(module, "PenalizedSplineOptions")
      .field("lam", &PenalizedSplineOptions::lam)
      .field("df", &PenalizedSplineOptions::df)
      .field("n_basis", &PenalizedSplineOptions::n_basis)
      .field("degree", &PenalizedSplineOptions::degree)
      .field("penalty_order", &PenalizedSplineOptions::penalty_order)
      .field("criterion", &PenalizedSplineOptions::criterion)
      .field("errors", &PenalizedSplineOptions::errors)
      .field("knots", &PenalizedSplineOptions::knots);
  bind_fit<PenalizedSpline, Spline, PenalizedSplineOptions>(module, "PenalizedSpline")
      .def_property_readonly("n_basis", &PenalizedSpline::n_basis)
      .def_property_readonly("uneven_knots", &PenalizedSpline::uneven_knots);
}

}  // namespace planish::python
