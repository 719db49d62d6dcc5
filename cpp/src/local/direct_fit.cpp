#include "local/direct_fit.hpp"

namespace planish::detail {
namespace {

constexpr Index kMostGroupSites = 2 * kMostDirectSites;

/// Queries that share a vector, and the kernel weights of all sites in their windows.
class Group {
 public:
  Group(const BatchProblem& problem, const WindowBatch& batch, Index first)
      : problem_(problem),
        sites_(problem.data->sites()),
        batch_(batch),
        first_(first),
        lo_(batch.lo[first]),
        hi_(batch.hi[first]) {
    for (; count < kLanes && first + count < batch.size; ++count) {
      const Index lo = std::min(lo_, batch.lo[first + count]);
      const Index hi = std::max(hi_, batch.hi[first + count]);
      if (hi - lo > kMostGroupSites) break;
      lo_ = lo;
      hi_ = hi;
    }
    std::array<Index, kLanes> nearest;
    for (int lane = 0; lane < kLanes; ++lane)
      nearest[lane] = problem.nearest_site(batch, query(lane));
    x = column(batch.x);
    inverse_h = 1.0 / column(batch.h);
    centre = Lanes::generate([&](int lane) { return sites_.x[nearest[lane]]; });
    y_origin = Lanes::generate([&](int lane) { return sites_.y[nearest[lane]]; });
    weigh();
  }

  /// Calls visit(weight, t, y) for each site.
  template <class Visit>
  PLANISH_INLINE void for_sites(const Visit& visit) const {
    if (!problem_.remainders) {
      for (Index i = lo_; i < hi_; ++i) {
        visit(kernel_[i - lo_] * sites_.weight[i], t(i), sites_.y[i] - y_origin);
      }
      return;
    }
    const Lanes rest_weight = column(problem_.remainders->weight);
    const Lanes rest_y = column(problem_.remainders->y);
    for (Index i = lo_; i < hi_; ++i) {
      const Lanes own = equal(x, sites_.x[i]);
      const Lanes weight = select(own, rest_weight, sites_.weight[i]);
      // A site that is left out can be nearer than the reference, with an infinite kernel weight.
      visit((weight > 0.0) & (kernel_[i - lo_] * weight), t(i),
            select(own, rest_y, sites_.y[i]) - y_origin);
    }
  }

  template <int Degree>
  [[nodiscard]] Lanes variance(const Polynomial<Degree>& equivalent_kernel) const {
    const double* squared = problem_.squared_weights->sites().weight;
    Lanes total = 0.0;
    for (Index i = lo_; i < hi_; ++i) {
      Lanes share = equivalent_kernel[Degree];
      PLANISH_UNROLL
      for (int k = Degree - 1; k >= 0; --k) share = share * t(i) + equivalent_kernel[k];
      share *= kernel_[i - lo_];
      total += share * squared[i] * share;
    }
    return total;
  }

  Index count = 1;
  Lanes x;
  Lanes inverse_h;
  Lanes centre;
  Lanes y_origin;

 private:
  [[nodiscard]] Index query(int lane) const { return first_ + std::min<Index>(lane, count - 1); }
  [[nodiscard]] PLANISH_INLINE Lanes t(Index site) const {
    return (sites_.x[site] - centre) * inverse_h;
  }
  [[nodiscard]] PLANISH_INLINE Lanes column(const BatchColumn<double>& values) const {
    return Lanes::load(&values[first_], count, values[first_ + count - 1]);
  }

  void weigh() {
    const Lanes query_x = x;
    const Lanes scale = inverse_h;
    if (!is_compact(problem_.kernel)) {
      const Lanes reference = centre;
      for (Index i = lo_; i < hi_; ++i) {
        kernel_[i - lo_] = gaussian_ratio(sites_.x[i], reference, query_x, scale);
      }
      return;
    }
    const Lanes h = column(batch_.h);
    const Lanes low = Lanes::generate([&](int lane) { return sites_.x[batch_.lo[query(lane)]]; });
    const Lanes high =
        Lanes::generate([&](int lane) { return sites_.x[batch_.hi[query(lane)] - 1]; });
    visit_compact(problem_.kernel, [&](auto shape) {
      const double* site_x = sites_.x + lo_;
      for (Index i = 0, size = hi_ - lo_; i < size; ++i) {
        const Lanes site = site_x[i];
        kernel_[i] = (site >= low) & (site <= high) & shape.weight(abs(site - query_x), h, scale);
      }
    });
  }

  const BatchProblem& problem_;
  const Sites& sites_;
  const WindowBatch& batch_;
  Index first_;
  Index lo_;
  Index hi_;
  std::array<Lanes, kMostGroupSites> kernel_;
};

template <int Degree>
Moments<Degree> moments_of(const Group& group) {
  Moments<Degree> moments;
  moments.clear();
  group.for_sites([&](Lanes term, Lanes t, Lanes y) {
    PLANISH_UNROLL
    for (int k = 0; k <= 2 * Degree; ++k, term *= t) {
      moments.x[k] += term;
      if (k <= Degree) moments.y[k] += term * y;
    }
  });
  PLANISH_UNROLL
  for (int k = 0; k <= Degree; ++k) moments.size[k] = moments.x[2 * k];
  return moments;
}

template <int Degree>
Factor<Degree> rotated_factor(const Group& group) {
  auto factor = Factor<Degree>::empty();
  group.for_sites([&](Lanes weight, Lanes t, Lanes y) {
    DesignRow<Degree> row;
    row[0] = 1.0;
    PLANISH_UNROLL
    for (int k = 1; k <= Degree; ++k) row[k] = row[k - 1] * t;
    row[Degree + 1] = y;
    factor.rotate_in(weight, row);
  });
  factor.finish();
  return factor;
}

}  // namespace

template <int Degree>
Index fit_directly(const BatchProblem& problem, const WindowBatch& batch, Index first,
                   LocalFits& fits) {
  const Group group(problem, batch, first);
  const Lanes at = (group.x - group.centre) * group.inverse_h;
  const auto keep = [&](const PolynomialFit<Degree>& fit) {
    problem.store(fit, group.inverse_h, group.y_origin, fits, first, group.count);
    if (!problem.squared_weights) return;
    problem.in_unit_of_x(group.variance<Degree>(fit.equivalent_kernel()), square(group.inverse_h))
        .store(&fits.variance[first], group.count);
  };
  const Moments<Degree> moments = moments_of<Degree>(group);
  const auto factor = Factor<Degree>::of(moments);
  const PolynomialFit<Degree> fit(factor, at, problem.derivative);
  if (any(fit.is_doubtful(moments.size))) {
    const auto rotated = rotated_factor<Degree>(group);
    keep({rotated, at, problem.derivative});
  } else {
    keep(fit);
  }
  return first + group.count;
}

template Index fit_directly<0>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_directly<1>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_directly<2>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);
template Index fit_directly<3>(const BatchProblem&, const WindowBatch&, Index, LocalFits&);

}  // namespace planish::detail
