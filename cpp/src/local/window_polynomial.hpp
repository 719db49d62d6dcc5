#pragma once

#include "local/batch.hpp"
#include "planish/kernel.hpp"

namespace planish::detail {

/// The least-squares polynomial of one window, by visiting its sites. It serves where a fit's
/// shares or residuals are wanted, and not only its value. Its storage is reused from one window to
/// the next.
class WindowPolynomial {
 public:
  /// Takes a window's sites under a kernel of width `h`. `weights` may be null.
  void set_window(const double* x, const double* weights, Index count, double query, Kernel kernel,
                  double h);
  /// The sites' weights with the kernel's, which may be changed before `factorise`.
  [[nodiscard]] auto weights() { return columns_.col(kWeights).head(count_); }

  /// Returns the degree that the weights support, up to this one; -1 if they are all zero.
  int factorise(int degree);

  /// The sites' shares in the value at the query.
  [[nodiscard]] Eigen::ArrayXd shares() const;
  [[nodiscard]] double value(const double* y) const;
  [[nodiscard]] Eigen::ArrayXd residuals(const double* y) const;

 private:
  static constexpr int kWeights = 0;
  static constexpr int kOffsets = 1;
  static constexpr int kPowers = 2;
  static constexpr int kFirstTerm = 3;

  [[nodiscard]] auto column(int j) const { return columns_.col(j).head(count_); }
  /// The orthogonal polynomial of degree k at the sites.
  [[nodiscard]] auto term(int k) const { return column(kFirstTerm + k); }
  /// Its coefficient, for y less `origin`.
  [[nodiscard]] double coefficient(int k, const double* y, double origin) const;

  Eigen::ArrayXXd columns_;
  Index count_ = 0;
  Index heaviest_ = 0;
  int degree_ = -1;
  std::array<double, kMostDegree + 1> norms_{};
  std::array<double, kMostDegree + 1> at_query_{};
};

/// out[i] = the sum over j of shares[j] * in[i + j * stride], for shares that add up to one.
void convolve(const Eigen::ArrayXd& shares, const double* in, Index stride, Index count,
              double* out);

}  // namespace planish::detail
