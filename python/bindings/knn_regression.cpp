#include "planish/knn_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_knn_regression(py::module_& module) {
  py::enum_<RankWeights>(module, "RankWeights", py::module_local())
      .value("uniform", RankWeights::uniform)
      .value("linear", RankWeights::linear)
      .value("quadratic", RankWeights::quadratic);
  OptionsClass<KNNOptions>(module, "KNNOptions")
      .field("k", &KNNOptions::k)
      .field("weights", &KNNOptions::weights)
      .field("scale", &KNNOptions::scale)
      .field("criterion", &KNNOptions::criterion)
      .field("errors", &KNNOptions::errors);
  bind_fit<KNNRegression, Model, KNNOptions>(module, "KNNRegression")
      .def_property_readonly("k", &KNNRegression::k);
}

}  // namespace planish::python
