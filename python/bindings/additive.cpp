#include "planish/additive.hpp"

#include "bindings.hpp"

namespace planish::python {
namespace {

void bind_additive_options(py::module_& module) {
  py::enum_<Family>(module, "Family", py::module_local())
      .value("gaussian", Family::gaussian)
      .value("binomial", Family::binomial)
      .value("poisson", Family::poisson)
      .value("negative_binomial", Family::negative_binomial)
      .value("gamma", Family::gamma);
  py::enum_<TermKind>(module, "TermKind", py::module_local())
      .value("auto", TermKind::automatic)
      .value("smooth", TermKind::smooth)
      .value("surface", TermKind::surface)
      .value("linear", TermKind::linear)
      .value("factor", TermKind::factor)
      .value("random_effect", TermKind::random_effect);
  OptionsClass<Shape>(module, "Shape")
      .field("slope", &Shape::slope)
      .field("curvature", &Shape::curvature);
  OptionsClass<Term>(module, "Term")
      .field("kind", &Term::kind)
      .field("column", &Term::column)
      .field("second_column", &Term::second_column)
      .field("by", &Term::by)
      .field("period", &Term::period)
      .field("shape", &Term::shape)
      .field("n_basis", &Term::n_basis)
      .field("lam", &Term::lam)
      .field("degree", &Term::degree)
      .field("penalty_order", &Term::penalty_order)
      .field("shrink", &Term::shrink);
  OptionsClass<AdditiveOptions>(module, "AdditiveOptions")
      .field("terms", &AdditiveOptions::terms)
      .field("family", &AdditiveOptions::family)
      .field("quantile", &AdditiveOptions::quantile)
      .field("criterion", &AdditiveOptions::criterion)
      .field("time", &AdditiveOptions::time)
      .field("errors", &AdditiveOptions::errors);
}

void bind_additive_results(py::module_& module) {
  py::class_<TermSummary>(module, "TermSummary", py::module_local())
      .def_readonly("term", &TermSummary::term)
      .def_readonly("df", &TermSummary::df)
      .def_readonly("lam", &TermSummary::lam)
      .def_readonly("p_value", &TermSummary::p_value);
  py::class_<AdditiveSummary>(module, "AdditiveSummary", py::module_local())
      .def_readonly("quantile", &AdditiveSummary::quantile)
      .def_readonly("rows", &AdditiveSummary::rows)
      .def_readonly("df", &AdditiveSummary::df)
      .def_readonly("intercept", &AdditiveSummary::intercept)
      .def_readonly("dispersion", &AdditiveSummary::dispersion)
      .def_readonly("theta", &AdditiveSummary::theta)
      .def_readonly("deviance", &AdditiveSummary::deviance)
      .def_readonly("null_deviance", &AdditiveSummary::null_deviance)
      .def_readonly("aic", &AdditiveSummary::aic)
      .def_readonly("error_dof", &AdditiveSummary::error_dof)
      .def_readonly("correlation", &AdditiveSummary::correlation)
      .def_readonly("size_varies", &AdditiveSummary::size_varies)
      .def_readonly("converged", &AdditiveSummary::converged);
}

using AtPoints = Eigen::VectorXd (AdditiveModel::*)(const MatrixView&, const Eigen::VectorXd&,
                                                    const Execution&) const;

auto at_points(AtPoints member) {
  return [member](const AdditiveModel& model, const MatrixView& x, const OptionalVector& offset,
                  int threads) {
    return run(threads, [&](const Execution& how) {
      return (model.*member)(x, copy_or_empty(offset), how);
    });
  };
}

}  // namespace

void bind_additive(py::module_& module) {
  bind_additive_options(module);
  bind_additive_results(module);
  module.def("uncrossed_columns", &uncrossed_columns, "predictions"_a, "shape"_a);
  py::class_<AdditiveModel>(module, "AdditiveModel", py::module_local())
      .def(py::init([](const FitCall& call, const AdditiveOptions& options,
                       const OptionalVector& offset) {
             return without_gil(call.threads, call.progress, [&](const Execution& how) {
               return AdditiveModel::fit(call.x(), call.y(), options,
                                         {call.weights.sample, copy_or_empty(offset)}, how);
             });
           }),
           "call"_a, "options"_a, "offset"_a)
      .def("store", &AdditiveModel::store)
      .def_static("restore", &AdditiveModel::restore, "stored"_a)
      .def("predict", at_points(&AdditiveModel::predict), "x"_a, "offset"_a, "threads"_a)
      .def("row_variance", at_points(&AdditiveModel::row_variance), "x"_a, "offset"_a, "threads"_a)
      .def(
          "estimate",
          [](const AdditiveModel& model, const MatrixView& x, const OptionalVector& offset,
             int threads) {
            Estimate both = run(threads, [&](const Execution& how) {
              return model.estimate(x, copy_or_empty(offset), how);
            });
            return std::pair(std::move(both.value), std::move(both.standard_error));
          },
          "x"_a, "offset"_a, "threads"_a)
      .def(
          "interval",
          [](const AdditiveModel& model, const MatrixView& x, double level, IntervalKind kind,
             const OptionalVector& offset, int threads) {
            Interval ends = run(threads, [&](const Execution& how) {
              return model.interval(x, level, kind, copy_or_empty(offset), how);
            });
            return std::pair(std::move(ends.lower), std::move(ends.upper));
          },
          "x"_a, "level"_a, "kind"_a, "offset"_a, "threads"_a)
      .def(
          "estimate_term",
          [](const AdditiveModel& model, const MatrixView& x, Index term, int derivative,
             bool along_second, int threads) {
            Estimate both = run(threads, [&](const Execution& how) {
              return model.estimate_term(x, {term, derivative, along_second}, how);
            });
            return std::pair(std::move(both.value), std::move(both.standard_error));
          },
          "x"_a, "term"_a, "derivative"_a, "along_second"_a, "threads"_a)
      .def(
          "diagnostics",
          [](const AdditiveModel& model, const FitCall& call, const OptionalVector& offset) {
            return run(call.threads, [&](const Execution& how) {
              return model.diagnostics(call.x(), call.y(),
                                       {call.weights.sample, copy_or_empty(offset)}, how);
            });
          },
          "call"_a, "offset"_a)
      .def("critical_value", &AdditiveModel::critical_value, "level"_a, "kind"_a, "derivative"_a)
      .def("knots", &AdditiveModel::knots, "term"_a)
      .def_property_readonly("summary", &AdditiveModel::summary)
      .def_property_readonly("terms", &AdditiveModel::terms);
}

}  // namespace planish::python
