#include <array>
#include <charconv>
#include <cmath>

#include "bindings.hpp"

namespace planish::python {

// Python takes several times as long to write a number as the core takes to smooth it.
void bind_number_text(py::module_& module) {
  module.def(
      "number_text",
      [](const VectorView& values) {
        py::list texts(values.size());
        std::array<char, 48> buffer;
        for (Index i = 0; i < values.size(); ++i) {
          const double size = std::abs(values[i]);
          const auto format = size == 0 || (size >= 1e-5 && size < 1e16)
                                  ? std::chars_format::fixed
                                  : std::chars_format::scientific;
          const char* end =
              std::to_chars(buffer.data(), buffer.data() + buffer.size(), values[i], format).ptr;
          texts[i] = py::str(buffer.data(), std::isnan(size) ? 0 : end - buffer.data());
        }
        return texts;
      },
      "values"_a);
}

}  // namespace planish::python
