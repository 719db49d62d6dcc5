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
  OptionsClass<RBFOptions>(module, "RBFOptions")
      .field("n_centers", &RBFOptions::n_centers)
      .field("spread", &RBFOptions::spread)
      .field("ridge", &RBFOptions::ridge)
      .field("solver", &RBFOptions::solver)
      .field("train_units", &RBFOptions::train_units)
      .field("max_iter", &RBFOptions::max_iter)
      .field("tol", &RBFOptions::tol)
      .field("seed", &RBFOptions::seed)
      .field("scale", &RBFOptions::scale)
      .field("criterion", &RBFOptions::criterion)
      .field("errors", &RBFOptions::errors);
  bind_fit<RBFNetwork, RBFModel, RBFOptions>(module, "RBFNetwork")
      .def_static(
          "restore",
          [](FitCall& call, const RBFOptions& options, Eigen::MatrixXd centers,
             Eigen::VectorXd spreads, Eigen::VectorXd coefficients, double intercept) {
            const RBFUnits units{std::move(centers), std::move(spreads), std::move(coefficients),
                                 intercept};
            return without_gil(call.threads, call.progress, [&](const Execution& how) {
              return RBFNetwork::restore({call.x(), how}, call.y(), options, units,
                                         std::move(call.weights), how);
            });
          },
          "call"_a, "options"_a, "centers"_a, "spreads"_a, "coefficients"_a, "intercept"_a)
      .def_property_readonly("loss_curve", &RBFNetwork::loss_curve)
      .def("scales", &RBFNetwork::scales)
      .def("precision_factor", &RBFNetwork::precision_factor)
      .def_property_readonly("converged", &RBFNetwork::converged);
  OptionsClass<ExactRBFOptions>(module, "ExactRBFOptions")
      .field("spread", &ExactRBFOptions::spread)
      .field("ridge", &ExactRBFOptions::ridge)
      .field("scale", &ExactRBFOptions::scale)
      .field("criterion", &ExactRBFOptions::criterion)
      .field("errors", &ExactRBFOptions::errors);
  bind_fit<ExactRBFNetwork, RBFModel, ExactRBFOptions>(module, "ExactRBFNetwork");
}

}  // namespace planish::python
