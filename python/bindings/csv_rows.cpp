#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string>

#include "bindings.hpp"

namespace planish::python {
namespace {

/// The shortest text that reads back as the same number; none for NaN.
void append_number(double value, std::string& text) {
  if (std::isnan(value)) return;
  const double size = std::abs(value);
  const auto format = size == 0 || (size >= 1e-5 && size < 1e16) ? std::chars_format::fixed
                                                                 : std::chars_format::scientific;
  std::array<char, 48> buffer;
  text.append(buffer.data(),
              std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, format).ptr);
}

/// A column's memory, which can be read without the GIL.
struct Cells {
  const char* first;
  Index stride;
  std::size_t width;
  bool are_text;

  void append(Index row, std::string& text) const {
    const char* cell = first + row * stride;
    if (are_text) {
      const std::string_view padded(cell, width);
      text += padded.substr(0, padded.find_last_not_of('\0') + 1);
      return;
    }
    double value = 0;
    std::memcpy(&value, cell, sizeof(value));
    append_number(value, text);
  }
};

py::bytes csv_rows(const std::vector<py::array>& columns) {
  const Index rows = columns.at(0).size();
  std::vector<Cells> cells;
  for (const py::array& column : columns) {
    const bool are_text = column.dtype().kind() == 'S';
    if (column.ndim() != 1 || column.size() != rows ||
        !(are_text || column.dtype().equal(py::dtype::of<double>()))) {
      throw InvalidArgument("columns must be vectors of one length, of floats or of bytes");
    }
    cells.push_back({static_cast<const char*>(column.data()), column.strides(0),
                     static_cast<std::size_t>(column.itemsize()), are_text});
  }
  return run(1, [&](const Execution& /*how*/) {
    std::string text;
    for (Index row = 0; row < rows; ++row) {
      for (const Cells& column : cells) {
        column.append(row, text);
        text += ',';
      }
      text.back() = '\n';
    }
    return text;
  });
}

}  // namespace

// Python takes several times as long to write a number as the core takes to smooth it.
void bind_csv_rows(py::module_& module) { module.def("csv_rows", &csv_rows, "columns"_a); }

}  // namespace planish::python
