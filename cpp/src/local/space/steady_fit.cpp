#include "local/space/steady_fit.hpp"

#include "local/space/hull.hpp"

namespace planish::detail {

double SteadyFitter::concern_within_hull(const double* point, double nearest) const {
  // The share of the distance to the nearest row over which the surface stays continuous.
  constexpr double kMargin = 0.05;
  const double margin = kMargin * nearest;
  return std::pow(1 - distance_to_hull(data_.tree, point, margin) / margin, 4);
}

const PointFit& SteadyFitter::fit(const double* point, int degree, double h,
                                  const SiteWeights& weights) {
  LocalSpec spec = spec_;
  spec.degree = degree;
  return fitters_.try_emplace(degree, data_, spec, cutoff_)
      .first->second.fit(point, {.bandwidth = h}, weights);
}

WindowHealth SteadyFitter::health_of(const PointFit& found, int degree, const double* point) {
  if (found.terms == 0) return {.dropped = 1};
  WindowHealth health{found.variance, found.remoteness, found.dropped, found.absolute_shares};
  if (health.dropped == 0) return health;
  // No window can restore a term that all the rows leave open, such as the square of a 0/1 column.
  const Index terms = found.terms;
  if (!possible_terms_.contains(degree))
    possible_terms_[degree] =
        fit(point, degree, 10 * data_.scaling.extent(), weighting_.wanted).terms;
  if (terms >= possible_terms_[degree]) health.dropped = 0;
  return health;
}

const PointFit* SteadyFitter::steadied(const double* point, const PointFit& own) {
  const double nearest = search_.radius(point, 1);
  if (nearest == 0) return nullptr;
  const double concern = Steadying::concern_at(nearest, std::max(own.width, nearest));
  const Steadying if_inside(spec_.kernel, nearest, own.width, data_.scaling.extent(), concern);
  const double widening = std::max(if_inside.least_width(nearest) - own.width, 0.0);
  // A row's squared share is at most its weight times its share of the unit leverage.
  const WindowHealth at_worst{own.unit_leverage * weighting_.heaviest, own.remoteness, own.dropped};
  if (widening == 0 && if_inside.steadiness(at_worst, own.width) == 1) return nullptr;
  const double inside = concern_within_hull(point, nearest);
  if (inside == 0) return nullptr;
  const Steadying steadying(spec_.kernel, nearest, own.width, data_.scaling.extent(),
                            inside * concern);
  const double first_width = own.width + inside * widening;

  result_ = {};
  result_.gradient = Eigen::VectorXd::Zero(own.gradient.size());
  double deviation = 0;
  bool stands = false;
  const auto health = [&](int degree, double h) {
    return health_of(fit(point, degree, h, weighting_.for_health), degree, point);
  };
  const auto take = [&](int degree, double h, double share) {
    const bool is_own = degree == spec_.degree && h == own.width;
    stands = is_own && share == 1;
    const PointFit& part = is_own ? own : fit(point, degree, h, weighting_.wanted);
    result_.value += share * part.value;
    result_.gradient += share * part.gradient;
    deviation += share * std::sqrt(part.variance);
  };
  steadying.blend(spec_.degree, first_width, health, take);
  result_.variance = square(deviation);
  return stands ? nullptr : &result_;
}

}  // namespace planish::detail
