#include "bindings.hpp"
#include "planish/kernel.hpp"

namespace planish::python {
namespace {

void bind_arguments(py::module_& module) {
  py::enum_<Kernel>(module, "Kernel", py::module_local())
      .value("tricube", Kernel::tricube)
      .value("epanechnikov", Kernel::epanechnikov)
      .value("biweight", Kernel::biweight)
      .value("triangular", Kernel::triangular)
      .value("uniform", Kernel::uniform)
      .value("gaussian", Kernel::gaussian)
      .value("spline", Kernel::spline);
  py::enum_<Criterion>(module, "Criterion", py::module_local())
      .value("auto", Criterion::automatic)
      .value("loo", Criterion::loo)
      .value("gcv", Criterion::gcv)
      .value("aicc", Criterion::aicc)
      .value("reml", Criterion::reml)
      .value("predictive", Criterion::predictive)
      .value("cp", Criterion::cp);
  py::enum_<Errors>(module, "Errors", py::module_local())
      .value("auto", Errors::automatic)
      .value("independent", Errors::independent);
  py::enum_<IntervalKind>(module, "IntervalKind", py::module_local())
      .value("confidence", IntervalKind::confidence)
      .value("prediction", IntervalKind::prediction)
      .value("simultaneous", IntervalKind::simultaneous);
  py::class_<FitCall>(module, "FitCall", py::module_local())
      .def(py::init([](FitCall::Array x, FitCall::Array y, const OptionalVector& sample_weight,
                       const OptionalVector& score_weight, int threads, py::object progress) {
             if (x.ndim() != 2 || y.ndim() != 1)
               throw InvalidArgument("x must be a matrix, and y a vector");
             return FitCall{std::move(x),
                            std::move(y),
                            {copy_or_empty(sample_weight), copy_or_empty(score_weight)},
                            threads,
                            std::move(progress)};
           }),
           "x"_a, "y"_a, "sample_weight"_a, "score_weight"_a, "threads"_a, "progress"_a)
      .def_readonly("x", &FitCall::x_array)
      .def_readonly("y", &FitCall::y_array)
      .def_property_readonly("sample_weight",
                             [](const FitCall& call) { return call.weights.sample; });
}

void bind_results(py::module_& module) {
  py::class_<Selection>(module, "Selection", py::module_local())
      .def_readonly("criterion", &Selection::criterion)
      .def_readonly("automatic", &Selection::automatic)
      .def_readonly("copies", &Selection::copies)
      .def_readonly("noiseless", &Selection::noiseless)
      .def_readonly("correlation", &Selection::correlation)
      .def_readonly("values", &Selection::values)
      .def_readonly("scores", &Selection::scores)
      .def_readonly("exact", &Selection::exact)
      .def_readonly("best_value", &Selection::best_value)
      .def_readonly("best_score", &Selection::best_score)
      .def_readonly("at_edge", &Selection::at_edge);
  py::class_<NoiseStructure>(module, "NoiseStructure", py::module_local())
      .def_readonly("correlation", &NoiseStructure::correlation)
      .def_readonly("size_varies", &NoiseStructure::size_varies)
      .def_readonly("period", &NoiseStructure::period);
  py::class_<Diagnostics>(module, "Diagnostics", py::module_local())
      .def_readonly("fitted", &Diagnostics::fitted)
      .def_readonly("leverage", &Diagnostics::leverage)
      .def_readonly("loo_residuals", &Diagnostics::loo_residuals);
}

}  // namespace

void bind_model(py::module_& module) {
  bind_arguments(module);
  bind_results(module);
  py::class_<Model>(module, "Model", py::module_local())
      .def(
          "predict",
          [](const Model& model, const MatrixView& x, int threads) {
            return run(threads, [&](const Execution& how) { return model.predict(x, how); });
          },
          "x"_a, "threads"_a)
      .def(
          "estimate",
          [](const Model& model, const MatrixView& x, int threads) {
            Estimate both =
                run(threads, [&](const Execution& how) { return model.estimate(x, how); });
            return std::pair(std::move(both.value), std::move(both.standard_error));
          },
          "x"_a, "threads"_a)
      .def(
          "interval",
          [](const Model& model, const MatrixView& x, double level, IntervalKind kind,
             int derivative, int threads) {
            Interval ends = run(threads, [&](const Execution& how) {
              return derivative == 0 ? model.interval(x, level, kind, how)
                                     : model.derivative_interval(x, derivative, level, kind, how);
            });
            return std::pair(std::move(ends.lower), std::move(ends.upper));
          },
          "x"_a, "level"_a, "kind"_a, "derivative"_a, "threads"_a)
      .def(
          "derivative",
          [](const Model& model, const MatrixView& x, int order, int threads) {
            return run(threads,
                       [&](const Execution& how) { return model.derivative(x, order, how); });
          },
          "x"_a, "order"_a, "threads"_a)
      .def(
          "estimate_derivative",
          [](const Model& model, const MatrixView& x, int order, int threads) {
            DerivativeEstimate both = run(threads, [&](const Execution& how) {
              return model.estimate_derivative(x, order, how);
            });
            return std::pair(std::move(both.value), std::move(both.standard_error));
          },
          "x"_a, "order"_a, "threads"_a)
      .def(
          "noise_structure",
          [](const Model& model, int threads) {
            return run(threads, [&](const Execution& how) { return model.noise_structure(how); });
          },
          "threads"_a)
      .def(
          "noise_sd",
          [](const Model& model, const MatrixView& x, int threads) {
            return run(threads, [&](const Execution& how) { return model.noise_sd(x, how); });
          },
          "x"_a, "threads"_a)
      .def(
          "diagnostics",
          [](const Model& model, int threads) {
            return run(threads, [&](const Execution& how) { return &model.diagnostics(how); });
          },
          "threads"_a, py::return_value_policy::reference_internal)
      .def(
          "noise",
          [](const Model& model, int threads) {
            const Noise noise =
                run(threads, [&](const Execution& how) { return model.noise(how); });
            return std::pair(noise.sigma, noise.dof);
          },
          "threads"_a)
      .def_property_readonly("selection", &Model::selection)
      .def_property_readonly("rows_left_out", &Model::rows_left_out)
      .def_property_readonly("x", [](const Model& model) { return model.data().x; })
      .def_property_readonly("y", [](const Model& model) -> auto& { return model.data().y; })
      .def_property_readonly(
          "sample_weight", [](const Model& model) -> auto& { return model.data().weights.sample; });
}

}  // namespace planish::python
