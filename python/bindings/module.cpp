#include "bindings.hpp"

PYBIND11_MODULE(PLANISH_MODULE, module) {
  using namespace planish::python;
  bind_model(module);
  bind_loess(module);
  bind_kernel_regression(module);
  bind_knn_regression(module);
  bind_spline(module);
  bind_rbf(module);
  bind_csv_rows(module);
}
