#include "bindings.hpp"

PYBIND11_MODULE(PLANISH_MODULE, module) {
  using namespace planish::python;
  bind_model(module);
  bind_loess(module);
}
