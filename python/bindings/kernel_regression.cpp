#include "planish/kernel_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_kernel_regression(py::module_& module) {
  bind_options<KernelOptions>(module, "KernelOptions")
      .def_readwrite("bandwidth", &KernelOptions::bandwidth)
      .def_readwrite("kernel", &KernelOptions::kernel)
      .def_readwrite("degree", &KernelOptions::degree)
      .def_readwrite("scale", &KernelOptions::scale)
      .def_readwrite("criterion", &KernelOptions::criterion);
  bind_fit<KernelRegression, Model, KernelOptions>(module, "KernelRegression")
      .def_property_readonly("bandwidth", &KernelRegression::bandwidth);
}

}  // namespace planish::python
