#include "planish/knn_regression.hpp"

#include "knn/axis_neighborhoods.hpp"
#include "knn/k_search.hpp"
#include "knn/knn_smoother.hpp"
#include "knn/space_neighborhoods.hpp"
#include "models/option_checks.hpp"
#include "models/sample.hpp"

namespace planish {

using namespace detail;

KNNRegression KNNRegression::fit(const Design& x, const VectorView& y, const KNNOptions& options,
                                 Weights weights, const Execution& execution) {
  Workers workers(execution);
  auto sample = std::make_shared<const Sample>(x, y, std::move(weights), workers);
  const Rows rows = sample->rows();
  require_general(options.criterion);
  const bool leaves_out = !options.k.is_fixed() && options.criterion == Criterion::loo;
  const Index most = rows.size() - (leaves_out ? 1 : 0);
  const std::string rule = text("a whole number from 1 to the number of ",
                                leaves_out ? "other " : "", "usable rows, ", most);
  check_smoothing("k", options.k, rule, [](double k) { return k >= 1 && k == std::floor(k); });
  for (const double k : options.k.values())
    require_of_rows(k <= static_cast<double>(most), true, "k", k, rule);
  std::shared_ptr<const Neighborhoods> neighborhoods;
  if (rows.predictors() == 1) {
    neighborhoods =
        std::make_shared<const AxisNeighborhoods>(sample->design().axis(workers), rows, workers);
  } else {
    neighborhoods = std::make_shared<const SpaceNeighborhoods>(
        sample->design().space(options.scale, workers), rows, workers);
  }
  std::optional<Selection> selection;
  if (!options.k.is_fixed()) {
    // Leaving out needs a spare row, which a list of candidates need not leave.
    const Scoring::Preference preference =
        options.k.is_automatic()
            ? Scoring::kForLocalFits
            : Scoring::Preference{Criterion::aicc, Criterion::gcv, Criterion::aicc};
    const Scoring scoring(
        options.criterion, preference, rows,
        [&]() -> const RowOrder& { return neighborhoods->order(); }, workers);
    selection = select_k(options.k, options.weights, neighborhoods, scoring, workers);
  }
  const auto k = static_cast<Index>(value_in_use(options.k, selection));
  KNNRegression model(std::move(sample),
                      std::make_shared<const KnnSmoother>(neighborhoods, k, options.weights),
                      std::move(selection), options.errors);
  model.k_ = k;
  return model;
}

}  // namespace planish
