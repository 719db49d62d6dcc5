#include "planish/knn_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_knn_regression(py::module_& module) {
  py::enum_<RankWeights>(module, "RankWeights", py::module_local())
      .value("uniform", RankWeights::uniform)
      .value("linear", RankWeights::linear)
      .value("quadratic", RankWeights::quadratic);
  py::class_<KNNRegression, Model>(module, "KNNRegression", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& k, RankWeights weights, bool scale,
                       Criterion criterion) {
             return call.fit<KNNRegression>(KNNOptions{to_smoothing(k), weights, scale, criterion});
           }),
           "call"_a, "k"_a, "weights"_a, "scale"_a, "criterion"_a)
      .def_property_readonly("k", &KNNRegression::k);
}

}  // namespace planish::python
