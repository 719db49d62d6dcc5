#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "gil.hpp"
#include "options.hpp"
#include "planish/model.hpp"

namespace planish::python {

using namespace pybind11::literals;

void bind_model(py::module_& module);
void bind_loess(py::module_& module);
void bind_kernel_regression(py::module_& module);
void bind_knn_regression(py::module_& module);
void bind_spline(py::module_& module);
void bind_rbf(py::module_& module);
void bind_additive(py::module_& module);
void bind_series(py::module_& module);
void bind_csv_rows(py::module_& module);
void bind_field_counts(py::module_& module);

template <class Work>
decltype(auto) run(int threads, const Work& work) {
  return without_gil(threads, py::none(), work);
}

using OptionalVector = std::optional<VectorView>;

inline Eigen::VectorXd copy_or_empty(const OptionalVector& vector) {
  return vector ? Eigen::VectorXd(*vector) : Eigen::VectorXd();
}

/// The arguments that every `fit` shares.
struct FitCall {
  Eigen::Map<const Eigen::MatrixXd> x() const {
    return {x_array.data(), x_array.shape(0), x_array.shape(1)};
  }
  Eigen::Map<const Eigen::VectorXd> y() const { return {y_array.data(), y_array.size()}; }

  template <class Fitted, class Options>
  Fitted fit(const Options& options) {
    return without_gil(threads, progress, [&](const Execution& execution) {
      return Fitted::fit({x(), execution}, y(), options, std::move(weights), execution);
    });
  }

  using Array = py::array_t<double, py::array::f_style | py::array::forcecast>;
  Array x_array;
  Array y_array;
  Weights weights;
  int threads;
  py::object progress;
};

/// Binds a model whose constructor fits it.
template <class Fitted, class Base, class Options>
py::class_<Fitted, Base> bind_fit(py::module_& module, const char* name) {
  const auto fit = [](FitCall& call, const Options& options) { return call.fit<Fitted>(options); };
  return py::class_<Fitted, Base>(module, name, py::module_local())
      .def(py::init(fit), "call"_a, "options"_a);
}

}  // namespace planish::python
