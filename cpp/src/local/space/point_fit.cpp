#include "local/space/point_fit.hpp"

#include "local/kernel_shape.hpp"
#include "local/space/supported_basis.hpp"
#include "support/givens.hpp"

namespace planish::detail {
namespace {

/// sums[k] += the sum over the rows of weight * factor * column k, for `Count` columns.
template <int Count>
PLANISH_INLINE void add_products(const double* weight, const double* factor, const double* columns,
                                 Index stride, Index rows, Lanes* sums) {
  std::array<Lanes, Count> totals;
  std::copy_n(sums, Count, totals.begin());
  for (Index i = 0; i < rows; i += kLanes) {
    const Lanes weighted = Lanes::load(weight + i) * Lanes::load(factor + i);
    PLANISH_UNROLL
    for (int k = 0; k < Count; ++k) totals[k] += weighted * Lanes::load(columns + k * stride + i);
  }
  std::copy_n(totals.begin(), Count, sums);
}

constexpr int kMostProducts = 8;
constexpr auto kAddProducts = []<int... K>(std::integer_sequence<int, K...>) {
  return std::array{&add_products<K + 1>...};
}(std::make_integer_sequence<int, kMostProducts>{});

}  // namespace

PointFitter::PointFitter(const SpaceResponse& data, const LocalSpec& spec, double gaussian_cutoff)
    : data_(data),
      spec_(spec),
      cutoff_(gaussian_cutoff),
      predictors_(data.tree.dimension()),
      terms_(term_count(predictors_, spec.degree)),
      search_(data.tree),
      nearest_search_(data.tree),
      design_(kChunk, terms_ + 1),
      sums_(terms_ * (terms_ + 1)),
      normal_(terms_ + 1, terms_),
      coefficients_(terms_),
      equivalent_kernel_(terms_) {
  design_.col(0).setOnes();
  result_.gradient = Eigen::VectorXd::Zero(predictors_);
}

double PointFitter::nearest_distance() {
  const bool loses_site =
      omission_ && data_.tree.rows_in(omission_->site, omission_->site + 1) == 1;
  return nearest_search_.radius(point_, loses_site ? 2 : 1);
}

void PointFitter::set_window(const WindowSize& size) {
  const double h =
      size.neighbors > 0 ? size.stretch * search_.radius(point_, size.neighbors) : size.bandwidth;
  if (is_compact(spec_.kernel)) {
    window_ = {h, h - data_.scaling.tolerance(data_.scaling.size_of(point_), h), 0};
    return;
  }
  // As with one predictor, the window reaches past the last row that the polynomial needs.
  const double nearest = nearest_distance();
  const double needed =
      terms_ == 1 ? nearest : search_.radius(point_, std::min(terms_ + 1, data_.tree.rows()));
  window_ = {h, std::sqrt(square(needed) + 2 * cutoff_ * h * h) * (1 + 1e-14), square(nearest)};
}

void PointFitter::weigh(Index first, Index count) {
  data_.tree.squared_distances(first, first + count, point_, kernel_.data());
  const Lanes inverse_h = 1 / window_.h;
  const auto for_vectors = [&](const auto& kernel) {
    const double* site_weight = weights_.sites->weight + first;
    for (Index i = 0; i < count; i += kLanes) {
      const Lanes weight = kernel(Lanes::load(&kernel_[i]));
      weight.store(&kernel_[i]);
      (weight * Lanes::load(site_weight + i, count - i, 0)).store(&weight_[i]);
    }
  };
  if (is_compact(spec_.kernel)) {
    visit_compact(spec_.kernel, [&, window = window_](auto shape) {
      for_vectors([&](Lanes squared) {
        const Lanes distance = sqrt(squared);
        return (distance < window.radius) & shape.weight(distance, window.h, inverse_h);
      });
    });
  } else {
    const Lanes rate = 0.5 * inverse_h * inverse_h;
    for_vectors([rate, nearest = window_.nearest](Lanes squared) {
      return exp(min(nearest - squared, 0.0) * rate);
    });
  }
}

void PointFitter::expand(Index first, Index count) {
  const Index padded = whole_lanes(static_cast<int>(count));
  const auto column = [&](Index k) { return design_.col(k).head(padded).array(); };
  const double inverse_h = 1 / window_.h;
  for (Index j = 0, k = 1 + predictors_; spec_.degree > 0 && j < predictors_; ++j) {
    column(1 + j) =
        (Eigen::Map<const Eigen::ArrayXd>(data_.tree.column(j) + first, padded) - point_[j]) *
        inverse_h;
    for (Index i = 0; spec_.degree > 1 && i <= j; ++i) column(k++) = column(1 + i) * column(1 + j);
  }
  for (Index i = 0; i < count; i += kLanes) {
    (Lanes::load(weights_.sites->y + first + i, count - i, 0) - y_origin_)
        .store(&design_(i, terms_));
  }
}

/// Calls visit(first site, count) with the chunk's arrays set, for all sites of the window.
template <class Visit>
void PointFitter::for_chunks(const Visit& visit) {
  for (const auto [begin, end] : search_.runs(point_, window_.radius)) {
    for (Index first = begin; first < end; first += kChunk) {
      const Index count = std::min(kChunk, end - first);
      weigh(first, count);
      expand(first, count);
      if (const Index own = omission_ ? omission_->site - first : -1; own >= 0 && own < count) {
        weight_[own] = kernel_[own] * omission_->rest.weight;
        design_(own, terms_) = omission_->rest.y - y_origin_;
      }
      visit(first, count);
    }
  }
}

void PointFitter::sum_normal_equations() {
  std::ranges::fill(sums_, 0.0);
  for_chunks([&](Index /*first*/, Index count) {
    for (Index a = 0; a < terms_; ++a) {
      for (Index b = a; b <= terms_; b += kMostProducts) {
        kAddProducts[std::min<Index>(kMostProducts, terms_ + 1 - b) - 1](
            weight_.data(), &design_(0, a), &design_(0, b), kChunk, count,
            &sums_[a * (terms_ + 1) + b]);
      }
    }
  });
  for (Index a = 0; a < terms_; ++a) {
    for (Index b = a; b <= terms_; ++b) normal_(b, a) = sum(sums_[a * (terms_ + 1) + b]);
  }
}

/// By the normal equations, unless they would lose digits.
bool PointFitter::solve_quickly() {
  // A pivot then keeps eleven digits, which leaves the value the eight that are promised.
  constexpr double kMostCancellation = 1e5;
  // L D L' in place, with D on the diagonal. Eigen's own has too much overhead for so few terms.
  for (Index a = 0; a < terms_; ++a) {
    const double squares = normal_(a, a);
    for (Index j = 0; j < a; ++j) {
      const double factor = normal_(a, j) * normal_(j, j);
      for (Index b = a; b <= terms_; ++b) normal_(b, a) -= factor * normal_(b, j);
    }
    if (!(normal_(a, a) * kMostCancellation >= squares && normal_(a, a) > kLeastPivot))
      return false;
    const double inverse = 1 / normal_(a, a);
    for (Index b = a + 1; b <= terms_; ++b) normal_(b, a) *= inverse;
  }
  for (Index a = terms_ - 1; a >= 0; --a) {
    coefficients_[a] = normal_(terms_, a);
    for (Index b = a + 1; b < terms_; ++b) coefficients_[a] -= normal_(b, a) * coefficients_[b];
  }
  result_.terms = terms_;
  result_.dropped = 0;
  invert_column(0);
  result_.unit_leverage = equivalent_kernel_[0];
  if (weights_.term > 0) invert_column(weights_.term);
  return result_.unit_leverage * normal_(0, 0) < kMostCancellation;
}

/// Sets the equivalent kernel of a term, from the factors that `solve_quickly` leaves.
void PointFitter::invert_column(Index term) {
  for (Index a = 0; a < terms_; ++a) {
    equivalent_kernel_[a] = a == term ? 1 : 0;
    for (Index j = 0; j < a; ++j) equivalent_kernel_[a] -= normal_(a, j) * equivalent_kernel_[j];
  }
  for (Index a = terms_ - 1; a >= 0; --a) {
    equivalent_kernel_[a] /= normal_(a, a);
    for (Index b = a + 1; b < terms_; ++b)
      equivalent_kernel_[a] -= normal_(b, a) * equivalent_kernel_[b];
  }
}

/// By rotations, which square nothing, and without the directions that the window does not support.
void PointFitter::solve_carefully() {
  const Index width = terms_ + 1;
  // Each lane reduces its own rows; the lanes are merged at the end.
  std::vector<Lanes> pivots(terms_, 0.0);
  std::vector<Lanes> row(width);
  std::ranges::fill(sums_, 0.0);
  for_chunks([&](Index /*first*/, Index count) {
    for (Index i = 0; i < count; i += kLanes) {
      Lanes weight = Lanes::load(&weight_[i]);
      if (!any(weight > 0.0)) continue;
      for (Index k = 0; k < width; ++k) row[k] = Lanes::load(&design_(i, k));
      for (Index a = 0; a < terms_; ++a) {
        rotate(pivots[a], &sums_[a * width + a + 1], weight, row[a], &row[a + 1],
               static_cast<int>(terms_ - a));
      }
    }
  });
  Eigen::VectorXd pivot = Eigen::VectorXd::Zero(terms_);
  Eigen::MatrixXd reduced = Eigen::MatrixXd::Identity(width, terms_);
  Eigen::VectorXd incoming(width);
  for (Index from = 0; from < terms_; ++from) {
    for (int lane = 0; lane < kLanes; ++lane) {
      double weight = pivots[from][lane];
      for (Index k = from; k < width; ++k)
        incoming[k] = k == from ? 1 : sums_[from * width + k][lane];
      for (Index a = from; a < terms_ && weight > 0; ++a) {
        rotate(pivot[a], &reduced(a + 1, a), weight, incoming[a], &incoming[a + 1],
               static_cast<int>(terms_ - a));
      }
    }
  }
  const Eigen::MatrixXd r = pivot.cwiseSqrt().asDiagonal() * reduced.transpose();
  const auto [basis, images] = supported_basis(r.leftCols(terms_), predictors_);
  coefficients_ = basis * (images.transpose() * r.col(terms_));
  result_.unit_leverage = basis.row(0).squaredNorm();
  equivalent_kernel_.setZero();
  if (weights_.term < terms_) equivalent_kernel_ = basis * basis.row(weights_.term).transpose();
  result_.terms = basis.cols();
  result_.dropped = 0;
  if (result_.terms == terms_) return;
  // At the query, every term but the constant is zero.
  const Eigen::VectorXd reproduced =
      r.leftCols(terms_).transpose() * (images * basis.row(0).transpose());
  if (terms_ > 1) result_.dropped = reproduced.tail(terms_ - 1).norm();
}

void PointFitter::sum_shares() {
  Lanes sizes = 0.0;
  Lanes total = 0.0;
  for_chunks([&](Index first, Index count) {
    for (Index i = 0; i < count; i += kLanes) {
      Lanes share = equivalent_kernel_[0];
      for (Index k = 1; k < terms_; ++k)
        share += equivalent_kernel_[k] * Lanes::load(&design_(i, k));
      sizes += abs(share * Lanes::load(&weight_[i]));
      share *= Lanes::load(&kernel_[i]);
      total += share * Lanes::load(weights_.squared + first + i, count - i, 0) * share;
    }
  });
  result_.variance = sum(total) / (weights_.term > 0 ? square(window_.h) : 1);
  result_.absolute_shares = sum(sizes);
}

const PointFit& PointFitter::fit(const double* point, const WindowSize& size,
                                 const SiteWeights& weights, const Omission* omission) {
  point_ = point;
  weights_ = weights;
  omission_ = omission;
  set_window(size);
  result_.width = window_.h;
  const Index near = data_.tree.site_near(point);
  y_origin_ = weights.sites->weight[near] > 0 ? weights.sites->y[near] : 0;
  normal_(0, 0) = 0;
  if (window_.radius > 0) sum_normal_equations();
  if (normal_(0, 0) == 0) {
    const double nearest = nearest_distance();
    if (nearest >= window_.radius) {
      const double radius =
          nearest + data_.scaling.tolerance(data_.scaling.size_of(point), nearest);
      window_ = {radius > 0 ? kFlatWidth * radius : 1, std::nextafter(radius, HUGE_VAL), 0};
      sum_normal_equations();
    }
  }
  // The origin of y may have come from a wild y just outside the window, and would then cost
  // digits.
  if (const double mean = y_origin_ + normal_(terms_, 0) / normal_(0, 0);
      std::abs(y_origin_) > 1e3 * std::abs(mean)) {
    y_origin_ = 0;
    sum_normal_equations();
  }
  const double total_weight = normal_(0, 0);
  if (!solve_quickly()) solve_carefully();
  result_.value = y_origin_ + coefficients_[0];
  result_.remoteness = result_.unit_leverage * total_weight;
  if (spec_.degree > 0) result_.gradient = coefficients_.segment(1, predictors_) / window_.h;
  result_.variance = 0;
  if (weights.squared) sum_shares();
  return result_;
}

}  // namespace planish::detail
