#include "local/window_polynomial.hpp"

#include "local/kernel_shape.hpp"
#include "local/local_spec.hpp"
#include "support/givens.hpp"

namespace planish::detail {
namespace {

/// Taking off the middle value keeps a large mean from costing digits.
template <int Vectors>
PLANISH_INLINE void convolve_vectors(const double* shares, Index taps, const double* in,
                                     Index stride, double* out) {
  std::array<Lanes, Vectors> middle;
  std::array<Lanes, Vectors> sums;
  PLANISH_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    middle[v] = Lanes::load(in + taps / 2 * stride + v * kLanes);
    sums[v] = 0.0;
  }
  for (Index j = 0; j < taps; ++j, in += stride) {
    const Lanes share = shares[j];
    PLANISH_UNROLL
    for (int v = 0; v < Vectors; ++v) sums[v] += share * (Lanes::load(in + v * kLanes) - middle[v]);
  }
  PLANISH_UNROLL
  for (int v = 0; v < Vectors; ++v) (sums[v] + middle[v]).store(out + v * kLanes);
}

}  // namespace

void WindowPolynomial::set_window(const double* x, const double* weights, Index count, double query,
                                  Kernel kernel, double h) {
  count_ = count;
  if (columns_.rows() < count + kLanes)
    columns_.resize(2 * count + kLanes, kFirstTerm + kMostDegree + 1);
  double* offsets = columns_.col(kOffsets).data();
  double* own = columns_.col(kWeights).data();
  const auto weigh = [&](const auto& weight_of) {
    for (Index i = 0; i < count; i += kLanes) {
      const Lanes site = Lanes::load(x + i, count - i, x[0]);
      ((site - query) * (1 / h)).store(offsets + i);
      (weight_of(site) * (weights ? Lanes::load(weights + i, count - i, 0) : 1.0)).store(own + i);
    }
  };
  if (is_compact(kernel)) {
    visit_compact(kernel, [&](auto shape) {
      weigh([&](Lanes site) { return shape.weight(min(abs(site - query), h), h, 1 / h); });
    });
    return;
  }
  const double* after = std::lower_bound(x, x + count - 1, query);
  const double nearest = after > x && query - after[-1] < *after - query ? after[-1] : *after;
  weigh([&](Lanes site) { return gaussian_ratio(site, nearest, query, 1 / h); });
}

int WindowPolynomial::factorise(int degree) {
  const auto w = column(kWeights);
  auto powers = columns_.col(kPowers).head(count_);
  norms_[0] = w.sum();
  degree_ = norms_[0] > 0 ? 0 : -1;
  if (degree_ < 0) return degree_;
  // Any site with a fair part of the weight serves as the origin of y.
  heaviest_ = count_ - 1;
  while (heaviest_ > 0 && w[heaviest_] * static_cast<double>(2 * count_) < norms_[0]) --heaviest_;
  at_query_[0] = 1;
  columns_.col(kFirstTerm).head(count_).setOnes();
  powers = w;
  for (int k = 1; k <= degree; ++k) {
    auto next = columns_.col(kFirstTerm + k).head(count_);
    next = column(kOffsets) * term(k - 1);
    at_query_[k] = 0;
    // Twice, since once leaves rounding that tight clusters magnify.
    for (int j = 0; j < 2 * k; ++j) {
      const double along = (w * next * term(j % k)).sum() / norms_[j % k];
      next -= along * term(j % k);
      at_query_[k] -= along * at_query_[j % k];
    }
    norms_[k] = (w * next.square()).sum();
    powers *= column(kOffsets).square();
    if (!(norms_[k] > std::max(kLeastSupport * powers.sum(), kLeastPivot))) break;
    degree_ = k;
  }
  return degree_;
}

Eigen::ArrayXd WindowPolynomial::shares() const {
  Eigen::ArrayXd total = Eigen::ArrayXd::Zero(count_);
  for (int k = 0; k <= degree_; ++k) total += at_query_[k] / norms_[k] * term(k);
  return total * column(kWeights);
}

double WindowPolynomial::coefficient(int k, const double* y, double origin) const {
  return (column(kWeights) * term(k) * (Eigen::ArrayXd::Map(y, count_) - origin)).sum() / norms_[k];
}

double WindowPolynomial::value(const double* y) const {
  double total = 0;
  for (int k = 0; k <= degree_; ++k) total += at_query_[k] * coefficient(k, y, y[heaviest_]);
  return y[heaviest_] + total;
}

Eigen::ArrayXd WindowPolynomial::residuals(const double* y) const {
  Eigen::ArrayXd left = Eigen::ArrayXd::Map(y, count_) - y[heaviest_];
  for (int k = 0; k <= degree_; ++k) left -= coefficient(k, y, y[heaviest_]) * term(k);
  return left;
}

void convolve(const Eigen::ArrayXd& shares, const double* in, Index stride, Index count,
              double* out) {
  constexpr int kVectors = 6;  // As many as the registers hold
  const Index taps = shares.size();
  Index i = 0;
  for (; i + kVectors * kLanes <= count; i += kVectors * kLanes)
    convolve_vectors<kVectors>(shares.data(), taps, in + i, stride, out + i);
  for (; i + kLanes <= count; i += kLanes)
    convolve_vectors<1>(shares.data(), taps, in + i, stride, out + i);
  for (; i < count; ++i) {
    const double middle = in[i + taps / 2 * stride];
    if (stride == 1) {
      out[i] = middle + (shares * (Eigen::ArrayXd::Map(in + i, taps) - middle)).sum();
    } else {
      out[i] = middle +
               (shares * (Eigen::ArrayXd::Map(in + i, taps, Eigen::InnerStride<>(stride)) - middle))
                   .sum();
    }
  }
}

}  // namespace planish::detail
