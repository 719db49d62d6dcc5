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
  py::class_<SmoothingSpline, Spline>(module, "SmoothingSpline", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& lam, std::optional<double> df,
                       Criterion criterion) {
             return call.fit<SmoothingSpline>(
                 SmoothingSplineOptions{to_smoothing(lam), df, criterion});
           }),
           "call"_a, "lam"_a, "df"_a, "criterion"_a);
  py::class_<PenalizedSpline, Spline>(module, "PenalizedSpline", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& lam, std::optional<double> df,
                       Index n_basis, int degree, int penalty_order, Criterion criterion) {
             return call.fit<PenalizedSpline>(PenalizedSplineOptions{
                 to_smoothing(lam), df, n_basis, degree, penalty_order, criterion});
           }),
           "call"_a, "lam"_a, "df"_a, "n_basis"_a, "degree"_a, "penalty_order"_a, "criterion"_a);
}

}  // namespace planish::python
