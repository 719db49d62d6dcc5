#include "noise/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

namespace planish::detail {
namespace {

using Complex = std::complex<double>;
using ByOctave = Eigen::Array<double, NoiseShapes::kOctaves, 1>;

/// Noise of variance one, by what `NoiseShapes` holds of it.
struct Process {
  ByOctave octaves = ByOctave::Ones();
  ByOctave effective = ByOctave::Ones();
  double correlation = 0;
};

ByOctave block_lengths() {
  return Eigen::pow(2, ByOctave::LinSpaced(0, NoiseShapes::kOctaves - 1));
}

/// The third difference of sums over blocks is the fourth difference of one running sum, so its
/// variance follows from those of sums over one to four blocks. Terms in the square of the number
/// of sites cancel among those, so `variance_of_sum` may leave them out.
template <typename Variance>
ByOctave octave_variances(const Variance& variance_of_sum) {
  return block_lengths().unaryExpr([&](double length) {
    const auto of = [&](double blocks) { return variance_of_sum(blocks * length); };
    return std::max((56 * of(1) - 28 * of(2) + 8 * of(3) - of(4)) / (20 * length), 1e-30);
  });
}

/// exp(-u) less its terms up to u^2, without cancellation.
Complex cubic_remainder(Complex u) {
  if (std::abs(u) > 0.01) return std::exp(-u) - 1.0 + u - u * u / 2.0;
  return -u * u * u / 6.0 * (1.0 - u / 4.0 * (1.0 - u / 5.0 * (1.0 - u / 6.0)));
}

/// The correlation at lag k is the real part of amplitude * exp(-k * rate).
Process decaying(Complex rate, Complex amplitude = 1) {
  const Complex denominator = 2.0 * std::pow(std::sinh(rate / 2.0), 2);
  const Complex slope = (cubic_remainder(-rate) - cubic_remainder(rate)) / 2.0;
  const auto variance_of_sum = [&](double sites) {
    return (amplitude * (sites * slope + cubic_remainder(rate * sites)) / denominator).real();
  };
  // The correlations at all lags, summed under a spline's equivalent kernel (Silverman 1984) with a
  // peak of one. That kernel is a damped cosine too, so the sums are geometric.
  const auto effective = [&](double sites_a_df) {
    const auto under = [&](Complex turn) {
      return (amplitude * turn / std::tanh(rate / 2.0 + turn / sites_a_df)).real();
    };
    return (under({1, 1}) + under({1, -1})) / 2;
  };
  return {octave_variances(variance_of_sum), block_lengths().unaryExpr(effective),
          (amplitude * std::exp(-rate)).real()};
}

/// The mean of white noise over `width` sites, which is above one.
Process moving_average(double width) {
  const auto variance_of_sum = [&](double sites) {
    const auto [least, most] = std::minmax(sites, width);
    return least * (least * most - (least * least - 1) / 3) / width;
  };
  // It moves a fit much as does the exponential decay whose correlations have the same sum.
  return {octave_variances(variance_of_sum), decaying(2 * std::atanh(1 / width)).effective,
          1 - 1 / width};
}

struct Shape {
  double time;
  double prior;
  Process process;
};

/// Adds the slow process with each of these shares of the fast one.
void add_mixtures(std::vector<Shape>& shapes, const Shape& slow, const Process& fast,
                  std::initializer_list<double> shares) {
  // Much white noise over a slow part is what a rough signal looks like too.
  constexpr double kMostlyWhite = 0.5;
  constexpr double kDoubtIfMostlyWhite = 0.4;
  constexpr double kWeakestEffect = 1.15;
  for (const double share : shares) {
    const Process mixed{(1 - share) * slow.process.octaves + share * fast.octaves,
                        (1 - share) * slow.process.effective + share * fast.effective,
                        std::lerp(slow.process.correlation, fast.correlation, share)};
    if (mixed.effective[NoiseShapes::kOctaves - 1] < kWeakestEffect) continue;
    shapes.push_back(
        {slow.time, slow.prior * (share > kMostlyWhite ? kDoubtIfMostlyWhite : 1), mixed});
  }
}

std::vector<Shape> list_shapes() {
  constexpr int kTimes = 40;
  constexpr double kShortestTime = 0.4;
  // The prior chances of each mixture
  constexpr double kUsual = 0.5;
  constexpr double kCommon = 0.045;
  constexpr double kRare = 0.013;
  const Process white;
  const Process alternating = decaying({1.2, std::numbers::pi});
  std::vector<Shape> shapes{{0, 1, white}};
  for (int step = 0; step < kTimes; ++step) {
    const double time = kShortestTime * std::exp2(step / 2.0);
    const Process plain = decaying(1 / time);
    add_mixtures(shapes, {time, kUsual, plain}, white, {0});
    add_mixtures(shapes, {time, kCommon, plain}, white, {0.04, 0.12, 0.3, 0.45, 0.6, 0.8, 0.93});
    add_mixtures(shapes, {time, kCommon, plain}, alternating, {0.06, 0.18});
    for (const Process& swinging :
         {decaying(Complex(0.7, 0.7) / time), decaying(Complex(1, 1) / time, {1, 1})})
      add_mixtures(shapes, {time, kRare, swinging}, white, {0, 0.01, 0.04, 0.12, 0.3, 0.55});
    add_mixtures(shapes, {time, kRare, decaying(Complex(0.5, 1) / time, {1, 0.4})}, white,
                 {0, 0.01});
    if (time < 0.6) continue;
    for (const double width : {2.2 * time, 2.6 * time})
      add_mixtures(shapes, {time, kCommon, moving_average(width)}, white, {0});
  }
  return shapes;
}

NoiseShapes tabulate(const std::vector<Shape>& shapes) {
  const Eigen::ArrayXd column(shapes.size());
  const Eigen::ArrayXXd columns(shapes.size(), NoiseShapes::kOctaves);
  NoiseShapes table{column, column, column, columns, columns};
  for (Index row = 0; const auto& [time, prior, process] : shapes) {
    table.time[row] = time;
    table.log_prior[row] = std::log(prior);
    table.correlation[row] = process.correlation;
    table.log_octaves.row(row) = process.octaves.log();
    table.log_effective.row(row++) = process.effective.log();
  }
  return table;
}

}  // namespace

const NoiseShapes& NoiseShapes::all() {
  static const NoiseShapes shapes = tabulate(list_shapes());
  return shapes;
}

}  // namespace planish::detail
