#pragma once

#include "local/local_smoother.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// Kernel regression with Silverman's spline kernel. That is a complex exponential of the distance,
/// so one recursion from each end gives its sums exactly.
///
/// Where negative lobes cancel most of the weight, the fit fades into the mean under the kernel's
/// positive envelope, exp(-u / sqrt 2), and so stays bounded.
class SplineKernelSmoother final : public LocalSmoother {
 public:
  SplineKernelSmoother(std::shared_ptr<const AxisData> data, double bandwidth, Workers& workers);

  void evaluate(const Queries& queries, const Answers& answers, Workers& workers) const override;
  [[nodiscard]] ResidualSum residual_sum(Workers& workers) const override;

  static constexpr double kNanoseconds = 50;

 private:
  /// The kernel's exponential over some distance, and its modulus.
  struct Decay {
    double real;
    double imaginary;
    double envelope;
  };
  /// Three complex sums, each of which decays at its own rate.
  using Sums = std::array<double, 6>;
  /// For each site, the sums over it and all before it, and over it and all after it.
  using Sweeps = std::array<Buffer<Sums>, 2>;
  /// The sites on either side of a query, with their decay, and what lies at the query itself.
  struct Place {
    Index left;
    Index right;
    Decay from_left;
    Decay from_right;
    Pooled own;
  };
  struct Fit {
    double value;
    /// A row's share is its weight times (by_kernel * kernel + by_envelope * envelope).
    double by_kernel;
    double by_envelope;
  };

  ErrorSums visit_rows(const Visit& visit, Workers& workers) const override;

  [[nodiscard]] Decay decay(double distance, double nearest) const;
  template <bool Squared>
  static Sums decayed(const Sums& sums, const Decay& by);
  template <bool Squared, class Own>
  Sweeps sweep(const Own& own, Workers& workers) const;
  template <bool Squared>
  [[nodiscard]] Sums around(const Sweeps& sweeps, const Place& place) const;

  [[nodiscard]] Place at_site(Index site) const;
  [[nodiscard]] Place between(Index left, Index right, double x) const;
  [[nodiscard]] Fit fit(const Place& place) const;
  [[nodiscard]] Sweeps noise_sweeps(const double* noise, Workers& workers) const;
  [[nodiscard]] double square_sum(const Sweeps& noise, const Place& place, double own_noise,
                                  const Fit& fit) const;

  std::shared_ptr<const AxisData> data_;
  const Sites& sites_;
  double rate_;
  double level_;
  Buffer<Decay> steps_;  ///< From each site to the next
  Sweeps sweeps_;
  Lazy<Sweeps> variance_sweeps_;
};

}  // namespace planish::detail
