#include "support/sort.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

constexpr Index kInsertionSize = 24;
constexpr Index kCacheSize = 16384;  // Runs up to here are sorted within the cache.
constexpr Index kCoarseBuckets = 1024;
constexpr int kMostDepth = 8;

/// Values with their origins. Null origins stand for 0, 1, 2, ...
struct Source {
  const double* values;
  const Index* order;
  Index size;

  [[nodiscard]] Index origin(Index i) const { return order ? order[i] : i; }
};

struct Run {
  double* values;
  Index* order;
  Index size;

  [[nodiscard]] Run part(Index begin, Index end) const {
    return {values + begin, order + begin, end - begin};
  }
};

/// A monotone map from values to buckets. Values outside [low, high] go to the end buckets.
class Buckets {
 public:
  Buckets(double low, double high, Index count)
      : low_(low),
        scale_(static_cast<double>(count) / (high - low)),
        last_(static_cast<double>(count - 1)) {}

  [[nodiscard]] bool usable() const { return std::isfinite(scale_); }
  int operator()(double value) const {
    return static_cast<int>(std::max(0.0, std::min(last_, (value - low_) * scale_)));
  }

 private:
  double low_;
  double scale_;
  double last_;
};

/// Calls visit(i, bucket). The buckets are found a stretch at a time, which vectorises.
template <class Visit>
void for_buckets(const double* values, Index begin, Index end, const Buckets bucket_of,
                 const Visit visit) {
  std::array<int, 256> buckets;
  for (; begin < end; begin += std::ssize(buckets)) {
    const Index count = std::min(std::ssize(buckets), end - begin);
    for (Index i = 0; i < count; ++i) buckets[i] = bucket_of(values[begin + i]);
    for (Index i = 0; i < count; ++i) visit(begin + i, buckets[i]);
  }
}

/// Replaces each count by the total of those before it. `size` is a multiple of four.
void accumulate_counts(std::uint16_t* counts, Index size) {
  // Multiplying a word of four counts by this adds each to all that come after it.
  constexpr std::uint64_t kInEachPlace = 0x0001'0001'0001'0001;
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t earlier = 0;
  for (Index i = 0; i < size; i += 4) {
    std::uint64_t word = 0;
    std::memcpy(&word, counts + i, sizeof(word));
    const std::uint64_t totals = word * kInEachPlace;
    word = totals - word + earlier;
    std::memcpy(counts + i, &word, sizeof(word));
    earlier += (totals >> 48U) * kInEachPlace;
  }
}

Buckets spanning(const Source& from, Index count) {
  const Eigen::Map<const Eigen::VectorXd> values(from.values, from.size);
  return {values.minCoeff(), values.maxCoeff(), count};
}

/// Buckets over the bulk of a sample, so that heavy tails do not crowd all else into one.
Buckets spanning_bulk(const Source& from, Index count) {
  constexpr Index kSample = 256;
  constexpr Index kTail = 2;
  std::array<double, kSample> sample;
  for (Index i = 0; i < kSample; ++i) sample[i] = from.values[i * (from.size / kSample)];
  std::ranges::sort(sample);
  const Buckets bulk(sample[kTail], sample[kSample - 1 - kTail], count);
  return bulk.usable() ? bulk : spanning(from, count);
}

void insertion_sort(const Run& run) {
  for (Index i = 1; i < run.size; ++i) {
    const double value = run.values[i];
    if (run.values[i - 1] <= value) continue;
    const Index origin = run.order[i];
    Index j = i;
    for (; j > 0 && run.values[j - 1] > value; --j) {
      run.values[j] = run.values[j - 1];
      run.order[j] = run.order[j - 1];
    }
    run.values[j] = value;
    run.order[j] = origin;
  }
}

void comparison_sort(const Source& from, const Run& to) {
  std::vector<std::pair<double, Index>> items(from.size);
  for (Index i = 0; i < from.size; ++i) items[i] = {from.values[i], from.origin(i)};
  std::ranges::sort(items);
  for (Index i = 0; i < from.size; ++i) std::tie(to.values[i], to.order[i]) = items[i];
}

void sort_in_place(const Run& run, int depth, Workers& workers);

/// More buckets than values leave so few inversions that one insertion pass ends the job.
void sort_in_cache(const Source& from, const Run& to, int depth, Workers& workers) {
  const Index count = 4 * from.size;
  const Buckets bucket_of = spanning(from, count);
  if (!bucket_of.usable()) return comparison_sort(from, to);
  Buffer<std::uint16_t> bucket(from.size);
  Buffer<std::uint16_t> next(count, 0);
  for (Index i = 0; i < from.size; ++i) bucket[i] = bucket_of(from.values[i]);
  for (Index i = 0; i < from.size; ++i) ++next[bucket[i]];
  std::vector<Run> crowded;
  std::uint16_t fullest = 0;
  for (Index b = 0; b < count; ++b) fullest = std::max(fullest, next[b]);
  for (Index b = 0, start = 0; fullest > kInsertionSize && b < count; start += next[b++]) {
    if (next[b] > kInsertionSize) crowded.push_back(to.part(start, start + next[b]));
  }
  accumulate_counts(next.data(), count);
  for (Index i = 0; i < from.size; ++i) {
    const Index place = next[bucket[i]]++;
    to.values[place] = from.values[i];
    to.order[place] = from.origin(i);
  }
  for (const Run& run : crowded) sort_in_place(run, depth + 1, workers);
  insertion_sort(to);
}

void sort_large(const Source& from, const Run& to, int depth, Workers& workers) {
  const Index count = std::min(kCoarseBuckets, from.size / 1024);
  const Buckets bucket_of = spanning_bulk(from, count);
  if (!bucket_of.usable()) return comparison_sort(from, to);
  const Index grain = std::max(kCacheSize, ceil_div(from.size, 16));
  const Index parts = ceil_div(from.size, grain);
  std::vector<Index> next(parts * count);
  workers.for_ranges(from.size, grain, 5, [&](Index begin, Index end) {
    Index* counts = &next[begin / grain * count];
    for_buckets(from.values, begin, end, bucket_of, [=](Index /*i*/, int b) { ++counts[b]; });
  });
  std::vector<Index> starts(count + 1);
  for (Index b = 0, start = 0; b < count; ++b) {
    for (Index part = 0; part < parts; ++part)
      start += std::exchange(next[part * count + b], start);
    starts[b + 1] = start;
  }
  workers.for_ranges(from.size, grain, 5, [&](Index begin, Index end) {
    Index* places = &next[begin / grain * count];
    for_buckets(from.values, begin, end, bucket_of, [=](Index i, int b) {
      const Index place = places[b]++;
      to.values[place] = from.values[i];
      to.order[place] = from.origin(i);
      // The processor cannot follow so many streams by itself.
      const Index next_line = std::min(place + 8, to.size);
      prefetch(to.values + next_line);
      prefetch(reinterpret_cast<const double*>(to.order + next_line));
    });
  });
  workers.for_each(
      count, 8.0 * static_cast<double>(from.size) / static_cast<double>(count),
      [&](Index b) { sort_in_place(to.part(starts[b], starts[b + 1]), depth + 1, workers); });
}

void sort_into(const Source& from, const Run& to, int depth, Workers& workers) {
  if (depth >= kMostDepth) return comparison_sort(from, to);
  if (from.size <= kCacheSize) return sort_in_cache(from, to, depth, workers);
  sort_large(from, to, depth, workers);
}

void sort_in_place(const Run& run, int depth, Workers& workers) {
  if (run.size <= kInsertionSize) return insertion_sort(run);
  if (std::is_sorted(run.values, run.values + run.size)) return;
  Buffer<double> values(run.size);
  Buffer<Index> order(run.size);
  std::copy_n(run.values, run.size, values.data());
  std::copy_n(run.order, run.size, order.data());
  sort_into({values.data(), order.data(), run.size}, run, depth, workers);
}

}  // namespace

Sorted sort_values(const double* values, Index size, Workers& workers) {
  Sorted sorted{Buffer<double>(size), Buffer<Index>(size)};
  const Run run{sorted.values.data(), sorted.order.data(), size};
  if (std::is_sorted(values, values + size)) {
    workers.for_ranges(size, kRowGrain, 1, [&](Index begin, Index end) {
      std::copy(values + begin, values + end, run.values + begin);
      std::iota(run.order + begin, run.order + end, begin);
    });
  } else {
    sort_into({values, nullptr, size}, run, 0, workers);
  }
  return sorted;
}

Sorted sort_values(const double* values, Index size) {
  const Execution alone{.threads = 1};
  Workers workers(alone);
  return sort_values(values, size, workers);
}

}  // namespace planish::detail
