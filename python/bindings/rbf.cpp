#include "planish/rbf.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_rbf(py::module_& module) {
  py::enum_<Solver>(module, "Solver", py::module_local())
      .value("direct", Solver::direct)
      .value("gradient", Solver::gradient);
  py::class_<RBFModel, Model>(module, "RBFModel", py::module_local())
      .def_property_readonly("spread", &RBFModel::spread)
      .def_property_readonly("ridge", &RBFModel::ridge)
      .def("units", [](const RBFModel& model) {
        RBFUnits units = model.units();
        return std::tuple(std::move(units.centers), std::move(units.spreads),
                          std::move(units.coefficients), units.intercept);
      });
  py::class_<RBFNetwork, RBFModel>(module, "RBFNetwork", py::module_local())
      .def(py::init([](FitCall& call, std::optional<Index> n_centers,
                       const SmoothingArgument& spread, const SmoothingArgument& ridge,
                       Solver solver, bool train_units, int max_iter, double tol,
                       std::uint64_t seed, bool scale, Criterion criterion) {
             return call.fit<RBFNetwork>(RBFOptions{n_centers, to_smoothing(spread),
                                                    to_smoothing(ridge), solver, train_units,
                                                    max_iter, tol, seed, scale, criterion});
           }),
           "call"_a, "n_centers"_a, "spread"_a, "ridge"_a, "solver"_a, "train_units"_a,
           "max_iter"_a, "tol"_a, "seed"_a, "scale"_a, "criterion"_a)
      .def_static(
          "restore",
          [](FitCall& call, double spread, double ridge, bool scale, Eigen::MatrixXd centers,
             Eigen::VectorXd spreads, Eigen::VectorXd coefficients, double intercept) {
            const RBFUnits units{std::move(centers), std::move(spreads), std::move(coefficients),
                                 intercept};
            return without_gil(call.threads, call.progress, [&](const Execution& how) {
              return RBFNetwork::restore(call.x(), call.y(),
                                         {.spread = spread, .ridge = ridge, .scale = scale}, units,
                                         std::move(call.weights), how);
            });
          },
          "call"_a, "spread"_a, "ridge"_a, "scale"_a, "centers"_a, "spreads"_a, "coefficients"_a,
          "intercept"_a)
      .def_property_readonly("loss_curve", &RBFNetwork::loss_curve)
      .def_property_readonly("converged", &RBFNetwork::converged);
  py::class_<ExactRBFNetwork, RBFModel>(module, "ExactRBFNetwork", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& spread,
                       const SmoothingArgument& ridge, bool scale, Criterion criterion) {
             return call.fit<ExactRBFNetwork>(
                 ExactRBFOptions{to_smoothing(spread), to_smoothing(ridge), scale, criterion});
           }),
           "call"_a, "spread"_a, "ridge"_a, "scale"_a, "criterion"_a);
}

}  // namespace planish::python
