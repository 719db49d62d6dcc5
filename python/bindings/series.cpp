#include "planish/series.hpp"

#include <atomic>

#include "bindings.hpp"
#include "planish/stl.hpp"

namespace planish::python {
namespace {

/// A stream that refuses a second thread, which could come in while the first has let go of the
/// GIL.
struct GuardedStream {
  template <class Use>
  auto use(const Use& call) {
    if (is_busy.exchange(true))
      throw InvalidArgument("a Stream must be used by one thread at a time");
    const struct Release {
      std::atomic<bool>& flag;
      ~Release() { flag = false; }
    } release{is_busy};
    return call(stream);
  }

  Stream stream;
  std::atomic<bool> is_busy = false;
};

py::list as_tuples(const std::vector<Shortfall>& shortfalls) {
  py::list tuples;
  for (const auto& [series, group, reason] : shortfalls)
    tuples.append(py::make_tuple(series, group, reason));
  return tuples;
}

}  // namespace

void bind_series(py::module_& module) {
  module.def(
      "smooth",
      [](const MatrixView& x, const SeriesView& y, const Method& method,
         const std::optional<Eigen::VectorXi>& groups, const OptionalVector& weights,
         const std::optional<Eigen::MatrixXd>& at, std::optional<double> level, bool causal,
         int threads, const py::object& progress) {
        const SmoothOptions options{groups.value_or(Eigen::VectorXi()), copy_or_empty(weights), at,
                                    level, causal};
        Smoothed found = without_gil(threads, progress, [&](const Execution& how) {
          return smooth(x, y, method, options, how);
        });
        return py::make_tuple(std::move(found.fitted), std::move(found.lower),
                              std::move(found.upper), as_tuples(found.shortfalls));
      },
      "x"_a, "y"_a, "method"_a, "groups"_a, "weights"_a, "at"_a, "level"_a, "causal"_a, "threads"_a,
      "progress"_a);
  module.def(
      "stl",
      [](const SeriesView& y,
         const std::vector<std::tuple<Index, std::optional<Index>, bool>>& seasons,
         std::optional<Index> trend, std::optional<Index> low_pass, bool robust, int threads) {
        StlOptions options{.trend = trend, .low_pass = low_pass, .robust = robust};
        for (const auto& [period, window, periodic] : seasons)
          options.seasons.push_back({period, window, periodic});
        Decomposition parts =
            run(threads, [&](const Execution& how) { return stl(y, options, how); });
        return py::make_tuple(std::move(parts.trend), std::move(parts.seasonals),
                              as_tuples(parts.shortfalls));
      },
      "y"_a, "seasons"_a, "trend"_a, "low_pass"_a, "robust"_a, "threads"_a);
  py::class_<GuardedStream>(module, "Stream", py::module_local())
      .def(py::init([](const Method& method, const OptionalVector& state) {
             return new GuardedStream{Stream(method, copy_or_empty(state))};
           }),
           "method"_a, "state"_a)
      .def(
          "push",
          [](GuardedStream& guarded, double x, double y) {
            return guarded.use([&](Stream& stream) { return stream.update(x, y); });
          },
          "x"_a, "y"_a)
      .def(
          "update",
          [](GuardedStream& guarded, const VectorView& x, const VectorView& y,
             const OptionalVector& weights, int threads) {
            return guarded.use([&](Stream& stream) {
              return run(threads, [&](const Execution& how) {
                return stream.update(x, y, copy_or_empty(weights), how);
              });
            });
          },
          "x"_a, "y"_a, "weights"_a, "threads"_a)
      .def("state", [](GuardedStream& guarded) {
        return guarded.use([](const Stream& stream) { return stream.state(); });
      });
}

}  // namespace planish::python
