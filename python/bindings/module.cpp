#include "bindings.hpp"

PYBIND11_MODULE(PLANISH_MODULE, module) {
  using namespace planish::python;
  module.def("thread_count", &planish::thread_count, "requested"_a);
  bind_model(module);
  bind_loess(module);
  bind_kernel_regression(module);
  bind_knn_regression(module);
  bind_spline(module);
  bind_rbf(module);
  bind_additive(module);
  bind_series(module);
  bind_csv_rows(module);
  bind_field_counts(module);
}
