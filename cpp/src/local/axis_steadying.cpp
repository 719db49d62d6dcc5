// The members of `AxisBackend` that apply `steadying.hpp` on one predictor.

#include "local/axis_backend.hpp"
#include "local/steadying.hpp"
#include "local/window_polynomial.hpp"
#include "neighbors/ranks.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

/// The sum of the sizes of the sites' shares in the fit at a batch's only query.
double absolute_shares(const Sites& sites, Kernel kernel, int degree, const WindowBatch& window) {
  // In a larger window, a site far from its ends and from the query stands for its neighbours.
  constexpr Index kMostVisitedSites = 4096;
  constexpr Index kSitesPerDoubling = 64;
  const Index lo = window.lo[0];
  const Index hi = window.hi[0];
  const Index mid = std::clamp(window.mid[0], lo + 1, hi);
  std::vector<double> x;
  std::vector<double> weights;
  for (Index site = lo, step = 1; site < hi; site += step) {
    if (hi - lo > kMostVisitedSites)
      step = 1 + std::min({site - lo, std::abs(site - mid), hi - site}) / kSitesPerDoubling;
    x.push_back(sites.x[site]);
    weights.push_back(sites.weight[site] * static_cast<double>(step));
  }
  WindowPolynomial polynomial;
  polynomial.set_window(x.data(), weights.data(), std::ssize(x), window.x[0], kernel, window.h[0]);
  polynomial.factorise(degree);
  return polynomial.shares().abs().sum();
}

}  // namespace

int AxisBackend::possible_degree() const {
  return static_cast<int>(std::min<Index>(problem_->spec.degree, axis_.sites() - 1));
}

std::vector<Index> AxisBackend::doubtful_in(const WindowBatch& batch, const LocalFits& fits,
                                            double heaviest_weight) const {
  std::vector<Index> doubtful;
  const Kernel kernel = problem_->spec.kernel;
  const int degree = possible_degree();
  const double* site_x = axis_.site_x();
  // A row's squared share is at most its weight times its share of the unit leverage. Gaussian
  // weights are relative to that of a nearby site, and can pass one.
  constexpr double kLargestGaussianWeight = 8;
  const double heaviest = heaviest_weight * (is_compact(kernel) ? 1 : kLargestGaussianWeight);
  const double reach = Steadying::reach_of(kernel);
  for (Index j = 0; j < batch.size; ++j) {
    const double x = batch.x[j];
    const Index next = batch.mid[j];
    if (next == 0 || next == axis_.sites() || site_x[next] == x) continue;
    const double nearest = std::min(x - site_x[next - 1], site_x[next] - x);
    const Index first = std::clamp<Index>(next - (degree + 2) / 2, 0, axis_.sites() - degree - 1);
    const double needed = std::max(x - site_x[first], site_x[first + degree] - x);
    const double width = reach * batch.h[j];
    const bool is_roomy = needed + nearest <= width && width < 0.5 * kFlatWidth * nearest;
    // Where the shares' sizes could matter, by a generous form of the rule in `Steadying`.
    const bool may_overshoot =
        fits.remoteness[j] > square(Steadying::kMostAbsoluteShares) &&
        4 * fits.remoteness[j] * square(nearest) >
            square(Steadying::kMostAbsoluteShares * Steadying::kInsideGap * width);
    if (may_overshoot || !(is_roomy && fits.degree[j] >= degree &&
                           fits.unit_leverage[j] * heaviest <= Steadying::kMostSquaredShares &&
                           fits.remoteness[j] * square(nearest) <= square(width)))
      doubtful.push_back(j);
  }
  return doubtful;
}

auto AxisBackend::steadied(const FitRequest& request, double x) const -> std::optional<Steadied> {
  const Scratch<WindowBatch> batch;
  const Scratch<LocalFits> fits;
  batch->size = 1;
  batch->x[0] = x;
  const WeightedAxis& sums = robust_ ? *robust_ : problem_->plain;
  const double own_width = windows_.width_at(x);
  const auto fit_in = [&](const FitRequest& wanted, int degree, double h) {
    if (h == own_width && degree >= possible_degree()) {
      windows_.at_queries(*batch);
      return fit(wanted, *batch, nullptr, *fits);
    }
    windows_.with_width(h).at_queries(*batch);
    sums.fit(wanted, *batch, nullptr, *fits, degree);
  };

  const double* site_x = axis_.site_x();
  const Index next = std::lower_bound(site_x, site_x + axis_.sites(), x) - site_x;
  const double nearest = std::min(x - site_x[next - 1], site_x[next] - x);
  const double scale = std::min(site_x[next] - site_x[next - 1], std::max(own_width, nearest));
  const Kernel kernel = problem_->spec.kernel;
  const Steadying steadying(kernel, nearest, own_width, axis_.range(),
                            Steadying::concern_at(nearest, scale));
  Index first_needed = 0;
  double needed = 0;
  nearest_runs(site_x, axis_.sites(), possible_degree() + 1, &x, 1, &first_needed, &needed);

  const auto health = [&](int degree, double h) {
    fit_in(kHealthRequest, degree, h);
    const auto supported = static_cast<int>(fits->degree[0]);
    // Robustness can leave a window with no weight at all.
    if (supported < 0) return WindowHealth{.dropped = 1};
    WindowHealth found{fits->variance[0], fits->remoteness[0],
                       supported < degree ? nearest / h : 0};
    if (steadying.needs_absolute_shares(found, h))
      found.absolute_shares = absolute_shares(sums.sites(), kernel, supported, *batch);
    return found;
  };
  Steadied result;
  bool stands = false;
  const auto take = [&](int degree, double h, double share) {
    stands = share == 1 && h == own_width && degree == possible_degree();
    if (stands) return;
    if (request.derivative > 0 || request.squares) fit_in(request, degree, h);
    result.value += share * fits->value[0];
    if (request.squares) result.deviation += share * std::sqrt(fits->variance[0]);
  };
  steadying.blend(possible_degree(), std::max(own_width, steadying.least_width(needed)), health,
                  take);
  return stands ? std::nullopt : std::optional(result);
}

}  // namespace planish::detail
