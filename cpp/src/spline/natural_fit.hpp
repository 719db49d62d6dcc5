#pragma once

#include "spline/kalman_filter.hpp"
#include "spline/spline_smoother.hpp"
#include "support/lazy.hpp"
#include "support/scratch.hpp"

namespace planish::detail {

/// One row's part in a smoothing spline, given what the other sites know at its x.
class SiteFit {
 public:
  SiteFit(const SplineSeries& series, Index site, const TwoSidedState& others)
      : series_(series), site_(site), others_(others), kept_(others.kept(series.weight(site))) {}

  /// The site's mean less the fit.
  [[nodiscard]] Lanes site_residual() const { return (series_.y(site_) - others_.value) * kept_; }
  [[nodiscard]] Lanes residual(Index row) const {
    return (series_.data.y[row] - series_.data.sites.y[site_]) + site_residual();
  }
  [[nodiscard]] Lanes leverage(Index row) const {
    return others_.variance * kept_ * (series_.data.weight(row) * series_.inverse_weight);
  }
  [[nodiscard]] Lanes loo_residual(Index row) const {
    const Lanes plain = (series_.data.y[row] - series_.y_origin) - others_.value;
    if (!series_.data.axis->has_ties()) return plain;
    const Pooled rest = series_.data.without(*series_.data.axis, site_, row);
    if (rest.weight == 0) return plain;
    return (series_.data.y[row] - rest.y) + ((rest.y - series_.y_origin) - others_.value) *
                                                others_.kept(rest.weight * series_.inverse_weight);
  }

 private:
  const SplineSeries& series_;
  Index site_;
  TwoSidedState others_;
  Lanes kept_;
};

/// Calls visit(row, fit) for each row in the block of sites that starts at `begin`.
template <class Visit>
void for_row_fits(const SplineSeries& series, const KalmanFilters& filters, Index begin,
                  const Visit& visit) {
  const Scratch<KalmanFilters::Block> scratch;
  filters.run_block(begin, *scratch);
  const KalmanFilters::Block& block = *scratch;
  for (Index site = begin; site < block.end; ++site) {
    const SiteFit fit(series, site, {block.left[site - begin], block.right[site - begin]});
    series.data.axis->for_rows(site, site + 1, [&](Index /*site*/, Index row) { visit(row, fit); });
  }
}

/// The smoothing spline at one lam.
class NaturalFit final : public SplineSmoother {
 public:
  NaturalFit(std::shared_ptr<const SplineSeries> shared_series, double q, Workers& workers);

  void evaluate(const Queries& queries, const Outputs& outputs, Workers& workers) const override;
  void check_derivative(int order) const override;
  [[nodiscard]] PiecewisePolynomial pieces() const override;

 private:
  using Cubic = std::array<double, 4>;

  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;
  [[nodiscard]] double value_at(double x, Index next_site, int derivative) const;
  [[nodiscard]] const KalmanFilters& variance_filters(Workers& workers) const;
  [[nodiscard]] double variance_at(double x, Index next_site, const KalmanFilters::Block& block,
                                   Lanes q, int derivative) const;

  std::shared_ptr<const SplineSeries> series_;
  KalmanFilters filters_;
  Buffer<Cubic> cubics_;  ///< The curve from each site on, in the filters' unit of x
  Lazy<KalmanFilters> variance_filters_;
};

}  // namespace planish::detail
