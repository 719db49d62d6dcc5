#include "planish/kernel_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_kernel_regression(py::module_& module) {
  py::class_<KernelRegression, Model>(module, "KernelRegression", py::module_local())
      .def(py::init([](FitCall& call, const SmoothingArgument& bandwidth, Kernel kernel, int degree,
                       bool scale, Criterion criterion) {
             return call.fit<KernelRegression>(
                 KernelOptions{to_smoothing(bandwidth), kernel, degree, scale, criterion});
           }),
           "call"_a, "bandwidth"_a, "kernel"_a, "degree"_a, "scale"_a, "criterion"_a)
      .def_property_readonly("bandwidth", &KernelRegression::bandwidth);
}

}  // namespace planish::python
