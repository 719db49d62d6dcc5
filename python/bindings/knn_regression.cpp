#include "planish/knn_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_knn_regression(py::module_& module) {
  py::enum_<RankWeights>(module, "RankWeights", py::module_local())
      .value("uniform", RankWeights::uniform)
      .value("linear", RankWeights::linear)
      .value("quadratic", RankWeights::quadratic);
  bind_options<KNNOptions>(module, "KNNOptions")
      .def_readwrite("k", &KNNOptions::k)
      .def_readwrite("weights", &KNNOptions::weights)
      .def_readwrite("scale", &KNNOptions::scale)
      .def_readwrite("criterion", &KNNOptions::criterion);
  bind_fit<KNNRegression, Model, KNNOptions>(module, "KNNRegression")
      .def_property_readonly("k", &KNNRegression::k);
}

}  // namespace planish::python
