#include "penalized/knots.hpp"

namespace planish::detail {
namespace {

bool crowds_even_knots(const SortedAxis& axis, Index intervals) {
  // The middle of a normal sample has up to about four times its share.
  constexpr double kMostShares = 4;
  constexpr double kSitesByChance = 2;
  const double* x = axis.site_x();
  const auto count = static_cast<double>(intervals);
  const double most = kSitesByChance + kMostShares * static_cast<double>(axis.sites()) / count;
  const double* begin = x;
  for (Index i = 1; i <= intervals; ++i) {
    const double knot = x[0] + axis.range() * (static_cast<double>(i) + 1e-9) / count;
    const double* end = std::upper_bound(begin, x + axis.sites(), knot);
    if (static_cast<double>(end - begin) > most) return true;
    begin = end;
  }
  return false;
}

}  // namespace

// Each interval gets an equal part of the sum of the gaps' cube roots. That lies between even knots
// and quantiles, so a sparse tail keeps some knots and near ties take few.
std::vector<double> knots_for(const SortedAxis& axis, Index intervals) {
  if (!crowds_even_knots(axis, intervals)) return {};
  constexpr Index kSampledSitesInInterval = 32;
  const Index gaps = std::min(axis.sites() - 1, kSampledSitesInInterval * intervals);
  const auto site = [&](Index i) { return axis.site_x()[i * (axis.sites() - 1) / gaps]; };
  Eigen::ArrayXd parts(gaps);
  for (Index i = 0; i < gaps; ++i) parts[i] = std::cbrt((site(i + 1) - site(i)) / axis.range());
  // An empty stretch needs one interval at most, however long it is.
  constexpr int kCappingRounds = 12;
  double part = parts.maxCoeff();
  for (int round = 0; round < kCappingRounds; ++round)
    part = parts.min(part).sum() / static_cast<double>(intervals);

  // Knots that differ by little more than rounding would leave the B-splines without digits.
  const double least_width = 1e-11 * axis.largest();
  std::vector<double> knots{site(0)};
  double filled = 0.5;
  for (Index i = 1; i < gaps; ++i) {
    filled += std::min(parts[i - 1] / part, 1.0);
    const bool borders_emptiness = std::max(parts[i - 1], parts[i]) >= part;
    if (filled < 1.5 && !borders_emptiness) continue;
    filled = borders_emptiness ? 0.5 : filled - 1;
    if (std::min(site(i) - knots.back(), site(gaps) - site(i)) > least_width)
      knots.push_back(site(i));
  }
  knots.push_back(site(gaps));
  return knots;
}

}  // namespace planish::detail
