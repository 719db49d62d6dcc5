#include "additive/noise_sizes.hpp"

#include "uncertainty/noise_profile.hpp"

namespace planish::detail {

namespace {

/// The columns along which the noise's size may change.
std::vector<Index> ordered_columns(const Layout& layout, std::optional<Index> time) {
  constexpr Index kMostLevelsWithSizes = 12;
  std::vector<Index> columns;
  if (time) columns.push_back(*time);
  for (const TermBasis& basis : layout.terms) {
    if (!basis.is_categorical() ||
        (basis.term.kind == TermKind::factor && basis.levels <= kMostLevelsWithSizes))
      columns.push_back(basis.term.column);
    if (basis.term.kind == TermKind::surface) columns.push_back(basis.term.second_column);
  }
  std::ranges::sort(columns);
  columns.erase(std::ranges::unique(columns).begin(), columns.end());
  return columns;
}

}  // namespace

NoiseSizes NoiseSizes::find(const Layout& layout, std::optional<Index> time, const MatrixView& x,
                            Eigen::ArrayXd& squares, double dependence, Workers& workers) {
  const std::vector<Index> columns = ordered_columns(layout, time);
  NoiseSizes sizes;
  for (const auto& [j, profile] :
       find_profiles(x(Eigen::indexing::all, columns), squares, dependence, workers))
    sizes.profiles.emplace_back(columns[j], profile.factors());
  return sizes;
}

Column NoiseSizes::at(const MatrixView& x, Index begin, Index count) const {
  Column factors = Column::Ones(count);
  for (const auto& along : profiles) {
    const double* at = x.col(along.first).data() + begin;
    along.second.for_points_before(at, 0, count, [&](Index i, Index point) {
      factors[i] *= along.second.after(point, at[i]);
    });
  }
  return factors;
}

Working NoiseSizes::loss_at(const Loss& loss, const Observations& rows, Index begin,
                            const Column& links) const {
  const Column y = rows.y_in(begin, links.size());
  if (!loss.quantile || profiles.empty()) return loss.at(y, links);
  const Column scale = at(rows.x, begin, links.size()).sqrt();
  const Working standard = loss.at((y - links) / scale, Column::Zero(links.size()));
  return {standard.deviance * scale, standard.score, standard.weight / scale};
}

}  // namespace planish::detail
