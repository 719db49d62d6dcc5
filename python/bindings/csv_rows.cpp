#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>
#include <string>

#include "bindings.hpp"

namespace planish::python {
namespace {

/// The most characters that a number or a date takes, with its comma.
constexpr Index kLongestValue = 48;

/// The shortest text that reads back as the same number; none for NaN.
char* write_number(double value, char* out) {
  if (std::isnan(value)) return out;
  const double size = std::abs(value);
  const auto format = size == 0 || (size >= 1e-5 && size < 1e16) ? std::chars_format::fixed
                                                                 : std::chars_format::scientific;
  return std::to_chars(out, out + kLongestValue, value, format).ptr;
}

/// Writes a mark, and then the last `count` digits of a number.
char* write_field(char mark, std::int64_t value, int count, char* out) {
  *out = mark;
  for (int place = count; place > 0; --place, value /= 10)
    out[place] = static_cast<char>('0' + value % 10);
  return out + 1 + count;
}

/// How a column of dates counts time since 1970, and how it is spelled in ISO 8601.
struct DateSpelling {
  std::int64_t ticks_a_second;  ///< Zero for whole days
  int decimals;
  bool in_utc;

  static DateSpelling of(const py::dtype& type, bool in_utc) {
    if (type.equal(py::dtype("M8[D]"))) return {0, 0, in_utc};
    DateSpelling spelling{1, 0, in_utc};
    for (const char* name : {"M8[s]", "M8[ms]", "M8[us]", "M8[ns]"}) {
      if (type.equal(py::dtype(name))) return spelling;
      spelling.ticks_a_second *= 1000;
      spelling.decimals += 3;
    }
    throw InvalidArgument("dates must be in days, or in a unit from seconds to nanoseconds");
  }

  char* write(std::int64_t ticks, char* out) const {
    constexpr auto kNotATime = std::numeric_limits<std::int64_t>::min();
    if (ticks == kNotATime) return out;
    const std::int64_t ticks_a_day = std::max<std::int64_t>(1, 86400 * ticks_a_second);
    const std::int64_t rest = ticks % ticks_a_day;
    const std::chrono::year_month_day day(
        std::chrono::sys_days(std::chrono::days(ticks / ticks_a_day - (rest < 0 ? 1 : 0))));
    const int year = static_cast<int>(day.year());
    out = write_field(static_cast<char>('0' + year / 1000), year, 3, out);
    out = write_field('-', static_cast<unsigned>(day.month()), 2, out);
    out = write_field('-', static_cast<unsigned>(day.day()), 2, out);
    if (ticks_a_second == 0) return out;
    const std::int64_t since_midnight = rest < 0 ? rest + ticks_a_day : rest;
    const std::int64_t seconds = since_midnight / ticks_a_second;
    out = write_field('T', seconds / 3600, 2, out);
    out = write_field(':', seconds / 60 % 60, 2, out);
    out = write_field(':', seconds % 60, 2, out);
    if (decimals > 0) out = write_field('.', since_midnight, decimals, out);
    return in_utc ? write_field('Z', 0, 0, out) : out;
  }
};

/// A column's memory, which can be read without the GIL.
struct Cells {
  const char* first;
  Index stride;
  Index width;
  bool are_text;
  std::optional<DateSpelling> dates;

  template <class Value>
  [[nodiscard]] Value at(Index row) const {
    Value value = 0;
    std::memcpy(&value, first + row * stride, sizeof(value));
    return value;
  }

  char* write(Index row, char* out) const {
    if (dates) return dates->write(at<std::int64_t>(row), out);
    if (!are_text) return write_number(at<double>(row), out);
    const std::string_view padded(first + row * stride, width);
    return out + padded.copy(out, padded.find_last_not_of('\0') + 1);
  }
};

py::bytes csv_rows(const std::vector<py::array>& columns, const std::vector<bool>& in_utc) {
  const Index rows = columns.at(0).size();
  std::vector<Cells> cells;
  Index longest_line = 0;
  for (const py::array& column : columns) {
    const char kind = column.dtype().kind();
    if (column.ndim() != 1 || column.size() != rows ||
        !(kind == 'S' || kind == 'M' || column.dtype().equal(py::dtype::of<double>()))) {
      throw InvalidArgument("columns must be vectors of one length, of floats, dates or bytes");
    }
    std::optional<DateSpelling> dates;
    if (kind == 'M') dates = DateSpelling::of(column.dtype(), in_utc.at(cells.size()));
    cells.push_back({static_cast<const char*>(column.data()), column.strides(0), column.itemsize(),
                     kind == 'S', dates});
    longest_line += kind == 'S' ? column.itemsize() + 1 : kLongestValue;
  }
  return run(1, [&](const Execution& /*how*/) {
    std::string text;
    std::string line(longest_line, ' ');
    for (Index row = 0; row < rows; ++row) {
      char* end = line.data();
      for (const Cells& column : cells) end = write_field(',', 0, 0, column.write(row, end));
      end[-1] = '\n';
      if (row == 0) text.reserve((end - line.data()) * rows * 5 / 4);
      text.append(line.data(), end - line.data());
    }
    return text;
  });
}

}  // namespace

// Python takes several times as long to write a number as the core takes to smooth it.
void bind_csv_rows(py::module_& module) {
  module.def("csv_rows", &csv_rows, "columns"_a, "in_utc"_a);
}

}  // namespace planish::python
