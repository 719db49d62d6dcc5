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
  bind_options<RBFOptions>(module, "RBFOptions")
      .def_readwrite("n_centers", &RBFOptions::n_centers)
      .def_readwrite("spread", &RBFOptions::spread)
      .def_readwrite("ridge", &RBFOptions::ridge)
      .def_readwrite("solver", &RBFOptions::solver)
      .def_readwrite("train_units", &RBFOptions::train_units)
      .def_readwrite("max_iter", &RBFOptions::max_iter)
      .def_readwrite("tol", &RBFOptions::tol)
      .def_readwrite("seed", &RBFOptions::seed)
      .def_readwrite("scale", &RBFOptions::scale)
      .def_readwrite("criterion", &RBFOptions::criterion);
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
      .def_property_readonly("converged", &RBFNetwork::converged);
  bind_options<ExactRBFOptions>(module, "ExactRBFOptions")
      .def_readwrite("spread", &ExactRBFOptions::spread)
      .def_readwrite("ridge", &ExactRBFOptions::ridge)
      .def_readwrite("scale", &ExactRBFOptions::scale)
      .def_readwrite("criterion", &ExactRBFOptions::criterion);
  bind_fit<ExactRBFNetwork, RBFModel, ExactRBFOptions>(module, "ExactRBFNetwork");
}

}  // namespace planish::python
