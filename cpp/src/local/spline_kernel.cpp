#include "local/spline_kernel.hpp"

#include <numbers>

#include "neighbors/axis_queries.hpp"
#include "neighbors/ranks.hpp"
#include "support/median.hpp"

// With a = u / sqrt 2 and z = exp((i - 1) a), the kernel is Re z + Im z up to a constant factor.
// The sums of a fit are those of w z, of w y z, and of w and w y under the envelope |z|. The sums
// of its variance are those of |z|^2, |z| z and z^2.

namespace planish::detail {
namespace {

/// The kernel's sum over its envelope's is 1 in dense data. Below this, the fit starts to fade.
constexpr double kHealthyShare = 0.25 * std::numbers::sqrt2;
constexpr Index kGrain = 2048;

}  // namespace

SplineKernelSmoother::SplineKernelSmoother(std::shared_ptr<const AxisData> data, double bandwidth,
                                           Workers& workers)
    : LocalSmoother({Kernel::spline, 0}),
      data_(std::move(data)),
      sites_(data_->sites),
      rate_(1 / (std::numbers::sqrt2 * bandwidth)),
      level_(typical_level(sites_.y, sites_.size)),
      steps_(sites_.size) {
  workers.for_ranges(sites_.size - 1, kGrain, 20, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) steps_[i] = decay(sites_.x[i + 1] - sites_.x[i], 0);
  });
  sweeps_ = sweep<false>(
      [&](Index i) {
        const double moment = sites_.weight[i] * (sites_.y[i] - level_);
        return Sums{sites_.weight[i], 0, moment, 0, sites_.weight[i], moment};
      },
      workers);
}

/// Scaled so that the envelope is one at the distance `nearest`, which keeps it from underflowing.
auto SplineKernelSmoother::decay(double distance, double nearest) const -> Decay {
  const double envelope = std::exp((nearest - distance) * rate_);
  const double angle = std::min(distance * rate_, 1e15);
  return {envelope * std::cos(angle), envelope * std::sin(angle), envelope};
}

template <bool Squared>
auto SplineKernelSmoother::decayed(const Sums& sums, const Decay& by) -> Sums {
  const auto [re, im, envelope] = by;
  Sums result;
  const auto turn = [&](int k, double real, double imaginary) {
    result[k] = sums[k] * real - sums[k + 1] * imaginary;
    result[k + 1] = sums[k] * imaginary + sums[k + 1] * real;
  };
  if constexpr (Squared) {
    turn(0, re * re - im * im, 2 * re * im);
    turn(2, envelope * re, envelope * im);
    turn(4, envelope * envelope, 0);
  } else {
    turn(0, re, im);
    turn(2, re, im);
    turn(4, envelope, 0);
  }
  return result;
}

template <bool Squared, class Own>
auto SplineKernelSmoother::sweep(const Own& own, Workers& workers) const -> Sweeps {
  const Index size = sites_.size;
  Sweeps sweeps{Buffer<Sums>(size), Buffer<Sums>(size)};
  workers.for_each(2, 5 * static_cast<double>(size), [&](Index backward) {
    Sums sums{};
    for (Index step = 0; step < size; ++step) {
      const Index i = backward ? size - 1 - step : step;
      if (step > 0) sums = decayed<Squared>(sums, steps_[backward ? i : i - 1]);
      const Sums added = own(i);
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += added[k];
      sweeps[backward][i] = sums;
    }
  });
  return sweeps;
}

template <bool Squared>
auto SplineKernelSmoother::around(const Sweeps& sweeps, const Place& place) const -> Sums {
  Sums sums = place.left >= 0 ? decayed<Squared>(sweeps[0][place.left], place.from_left) : Sums{};
  if (place.right < sites_.size) {
    const Sums right = decayed<Squared>(sweeps[1][place.right], place.from_right);
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += right[k];
  }
  return sums;
}

auto SplineKernelSmoother::at_site(Index site) const -> Place {
  return {site - 1,
          site + 1,
          site > 0 ? steps_[site - 1] : Decay{},
          site + 1 < sites_.size ? steps_[site] : Decay{},
          {sites_.weight[site], sites_.y[site]}};
}

auto SplineKernelSmoother::between(Index left, Index right, double x) const -> Place {
  constexpr double kNone = std::numeric_limits<double>::infinity();
  const double to_left = left >= 0 ? x - sites_.x[left] : kNone;
  const double to_right = right < sites_.size ? sites_.x[right] - x : kNone;
  const double nearest = std::min(to_left, to_right);
  return {left, right, decay(to_left, nearest), decay(to_right, nearest), {}};
}

auto SplineKernelSmoother::fit(const Place& place) const -> Fit {
  const Sums sums = around<false>(sweeps_, place);
  const double own_moment = place.own.weight * (place.own.y - level_);
  const double kernel = sums[0] + sums[1] + place.own.weight;
  const double envelope = sums[4] + place.own.weight;
  const double trust = square(std::clamp(kernel / (kHealthyShare * envelope), 0.0, 1.0));
  const double by_kernel = trust > 0 ? trust / kernel : 0;
  const double by_envelope = (1 - trust) / envelope;
  return {
      level_ + by_kernel * (sums[2] + sums[3] + own_moment) + by_envelope * (sums[5] + own_moment),
      by_kernel, by_envelope};
}

auto SplineKernelSmoother::noise_sweeps(const double* noise, Workers& workers) const -> Sweeps {
  return sweep<true>([&](Index i) { return Sums{noise[i], 0, noise[i], 0, noise[i], 0}; }, workers);
}

double SplineKernelSmoother::square_sum(const Sweeps& noise, const Place& place, double own_noise,
                                        const Fit& fit) const {
  const Sums sums = around<true>(noise, place);
  return square(fit.by_kernel) * (sums[4] + sums[1]) +
         2 * fit.by_kernel * fit.by_envelope * (sums[2] + sums[3]) +
         square(fit.by_envelope) * sums[4] + square(fit.by_kernel + fit.by_envelope) * own_noise;
}

void SplineKernelSmoother::evaluate(const Queries& queries, const Answers& answers,
                                    Workers& workers) const {
  if (answers.variance) variance_sweeps_.get([&] { return noise_sweeps(sites_.weight, workers); });
  const Sweeps* noise = answers.variance ? &variance_sweeps_.known() : nullptr;
  const AxisQueries points(queries, *data_->axis, workers);
  workers.for_ranges(points.size(), kGrain, kNanoseconds, [&](Index begin, Index end) {
    for (Index j = begin, next = 0; j < end; ++j) {
      if (!queries.are_rows) next = first_not_below(sites_.x, next, sites_.size, points.x()[j]);
      const Place place = queries.are_rows ? at_site(j) : between(next - 1, next, points.x()[j]);
      const Fit found = fit(place);
      points.order().scatter(j, j + 1, &found.value, answers.value);
      if (!noise) continue;
      const double variance = square_sum(*noise, place, place.own.weight, found);
      points.order().scatter(j, j + 1, &variance, answers.variance);
    }
  });
}

ErrorSums SplineKernelSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const SortedAxis& axis = *data_->axis;
  return workers.sum_ranges(
      sites_.size, kGrain, kNanoseconds, ErrorSums{}, [&](Index begin, Index end) {
        RowSink sink(visit.take);
        for (Index site = begin; site < end; ++site) {
          const Fit whole = fit(at_site(site));
          axis.for_rows(site, site + 1, [&](Index /*site*/, Index row) {
            const double y = data_->y[row];
            double without = 0;
            if (visit.leave_out) {
              // The fading is not linear in the weights, so there is no shortcut through the
              // leverage.
              Place place = at_site(site);
              place.own = data_->without(axis, site, row);
              const bool faint = place.from_left.envelope + place.from_right.envelope < 1e-100;
              if (place.own.weight == 0 && faint)
                place = between(site - 1, site + 1, sites_.x[site]);
              without = fit(place).value;
            }
            sink.add({axis.origin(row), y, data_->score_weight(row), whole.value,
                      data_->weight(row) * (whole.by_kernel + whole.by_envelope), y - without});
          });
        }
        return sink.finish();
      });
}

ResidualSum SplineKernelSmoother::residual_sum(Workers& workers) const {
  const Buffer<double> squared = squared_site_weights(*data_->axis, data_->weights.data());
  const Sweeps noise = noise_sweeps(squared.data(), workers);
  return workers.sum_ranges(
      sites_.size, kGrain, kNanoseconds, ResidualSum{}, [&](Index begin, Index end) {
        ResidualSum sum;
        data_->axis->for_rows(begin, end, [&](Index site, Index row) {
          const Place place = at_site(site);
          const Fit found = fit(place);
          const double weight = data_->weight(row);
          sum += local_residual(data_->y[row] - found.value, weight,
                                weight * (found.by_kernel + found.by_envelope),
                                square_sum(noise, place, squared[site], found));
        });
        return sum;
      });
}

}  // namespace planish::detail
