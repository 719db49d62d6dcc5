#include <algorithm>
#include <string_view>

#include "bindings.hpp"

namespace planish::python {
namespace {

/// The place of the quote that closes the one at `opening`. A doubled quote closes nothing.
std::size_t closing_quote(std::string_view line, std::size_t opening) {
  std::size_t place = line.find('"', opening + 1);
  while (place < line.size() - 1 && line[place + 1] == '"') place = line.find('"', place + 2);
  return std::min(place, line.size());
}

/// A separator of " " stands for any run of spaces and tabs.
int count_fields(std::string_view line, std::string_view separator) {
  const bool by_blanks = separator == " ";
  if (!by_blanks && separator.size() == 1 && line.find('"') == std::string_view::npos) {
    return 1 + static_cast<int>(std::ranges::count(line, separator[0]));
  }
  int fields = by_blanks ? 0 : 1;
  bool at_start = true;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char letter = line[i];
    if (by_blanks ? letter == ' ' || letter == '\t'
                  : letter == separator[0] && line.substr(i).starts_with(separator)) {
      fields += by_blanks ? 0 : 1;
      i += separator.size() - 1;
      at_start = true;
    } else if (at_start && letter != ' ') {
      fields += by_blanks ? 1 : 0;
      at_start = false;
      if (letter == '"') i = closing_quote(line, i);
    }
  }
  return fields;
}

py::array_t<int> field_counts(std::string_view text, std::string_view separator) {
  if (separator.empty()) throw InvalidArgument("sep must not be empty");
  std::vector<int> counts;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    counts.push_back(count_fields(line, separator));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return py::array_t<int>(static_cast<py::ssize_t>(counts.size()), counts.data());
}

}  // namespace

// pandas pads a short row without a word, and counting in Python takes as long as its parsing.
void bind_field_counts(py::module_& module) {
  module.def("field_counts", &field_counts, "text"_a, "sep"_a);
}

}  // namespace planish::python
