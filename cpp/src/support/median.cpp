#include "support/median.hpp"

#include <cmath>
#include <vector>

namespace planish::detail {
namespace {

/// The ranks of the middle two values, which are the same for an odd count.
struct Middle {
  Index lower;
  Index upper;
};

double mean_of_ranks(std::vector<double> values, Middle middle) {
  const auto upper = values.begin() + middle.upper;
  std::nth_element(values.begin(), upper, values.end());
  if (middle.lower == middle.upper) return *upper;
  return 0.5 * (*std::max_element(values.begin(), upper) + *upper);
}

constexpr Index kFewValues = 128;

/// Quickselect whose partitions have no branches. Its worst case is quadratic, so it takes only
/// few.
double select_among_few(const double* values, Index size, Middle middle) {
  using Values = std::array<double, kFewValues + kLanes>;
  std::array<Values, 4> stores;
  for (int turn = 0;; turn = 2 - turn) {
    const double pivot = typical_value(values, size);
    double* below = stores[turn].data();
    double* above = stores[turn + 1].data();
    Index fewer = 0;
    Index more = 0;
    for (Index i = 0; i < size; i += kLanes) {
      const Lanes some = Lanes::load(values + i, size - i, pivot);
      fewer += compress(some, bits_of(some < pivot), below + fewer);
      more += compress(some, bits_of(some > pivot), above + more);
    }
    const Index not_above = size - more;
    if (middle.upper < fewer) {
      values = below;
      size = fewer;
    } else if (middle.lower >= not_above) {
      values = above;
      size = more;
      middle = {middle.lower - not_above, middle.upper - not_above};
    } else {
      const double lower = middle.lower < fewer ? *std::max_element(below, below + fewer) : pivot;
      const double upper =
          middle.upper < not_above ? pivot : *std::min_element(above, above + more);
      return middle.lower == middle.upper ? pivot : 0.5 * (lower + upper);
    }
  }
}

struct Bracketed {
  Index below = 0;
  std::vector<double> inside;

  void operator+=(const Bracketed& other) {
    below += other.below;
    inside.insert(inside.end(), other.inside.begin(), other.inside.end());
  }
};

/// Two values of a sample that very likely enclose the wanted ranks.
std::pair<double, double> bracket(const double* values, Index size, Middle middle) {
  const auto count = static_cast<Index>(2 * std::sqrt(static_cast<double>(size)));
  const Index step = size / count;
  std::vector<double> sample(count);
  // The offset varies so that periodic data cannot hide from the sample.
  for (Index i = 0; i < count; ++i) sample[i] = values[i * step + i * i % step];
  const Index centre = middle.lower * count / size;
  const auto margin = static_cast<Index>(1.3 * std::sqrt(static_cast<double>(count)));
  const auto low = sample.begin() + std::max<Index>(0, centre - margin);
  const auto high = sample.begin() + std::min(count - 1, centre + margin);
  std::nth_element(sample.begin(), high, sample.end());
  std::nth_element(sample.begin(), low, high);
  return {*low, *high};
}

/// One branch-free pass discards most values, where quickselect would mispredict on each.
double select(const double* values, Index size, Middle middle, Workers* workers) {
  if (size <= kFewValues) return select_among_few(values, size, middle);
  const auto bounds = bracket(values, size, middle);
  const auto keep = [&](Index begin, Index end) {
    Buffer<double> inside(end - begin);
    const auto [below, count] =
        keep_between(values + begin, end - begin, bounds.first, bounds.second, inside.data());
    return Bracketed{below, {inside.data(), inside.data() + count}};
  };
  Bracketed kept =
      workers ? workers->sum_ranges(size, kRowGrain, 1, Bracketed{}, keep) : keep(0, size);
  const Middle rest{middle.lower - kept.below, middle.upper - kept.below};
  const Index count = std::ssize(kept.inside);
  if (rest.lower < 0 || rest.upper >= count) return mean_of_ranks({values, values + size}, middle);
  if (2 * count > size) return mean_of_ranks(std::move(kept.inside), rest);
  return select(kept.inside.data(), count, rest, workers);
}

}  // namespace

double median(const double* values, Index size, Workers& workers) {
  return select(values, size, {(size - 1) / 2, size / 2}, &workers);
}

double median(const double* values, Index size) {
  return select(values, size, {(size - 1) / 2, size / 2}, nullptr);
}

double order_statistic(const double* values, Index size, Index rank) {
  return select(values, size, {rank, rank}, nullptr);
}

std::optional<double> typical_step(const double* values, Index size) {
  constexpr Index kSample = 1024;
  std::vector<double> steps;
  for (Index i = 1; i < size; i += ceil_div(size, kSample)) {
    if (values[i] != values[i - 1]) steps.push_back(std::abs(values[i] - values[i - 1]));
  }
  const Index middle = std::ssize(steps) / 2;
  return steps.empty() ? std::nullopt : std::optional(mean_of_ranks(steps, {middle, middle}));
}

}  // namespace planish::detail
