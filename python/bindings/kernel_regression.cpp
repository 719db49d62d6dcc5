#include "planish/kernel_regression.hpp"

#include "bindings.hpp"

namespace planish::python {

void bind_kernel_regression(py::module_& module) {
  OptionsClass<KernelOptions>(module, "KernelOptions")
      .field("bandwidth", &KernelOptions::bandwidth)
      .field("kernel", &KernelOptions::kernel)
      .field("degree", &KernelOptions::degree)
      .field("scale", &KernelOptions::scale)
      .field("criterion", &KernelOptions::criterion)
      .field("errors", &KernelOptions::errors);
  bind_fit<KernelRegression, Model, KernelOptions>(module, "KernelRegression")
      .def_property_readonly("bandwidth", &KernelRegression::bandwidth);
}

}  // namespace planish::python
