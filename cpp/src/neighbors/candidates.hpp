#pragma once

#include <optional>
#include <vector>

#include "support/compress.hpp"

namespace planish::detail {

/// Sites with their squared distances from one query.
class Candidates {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double squared_distance(Index i) const { return distances_[i]; }
  [[nodiscard]] Index site(Index i) const { return static_cast<Index>(sites_[i]); }
  /// Whether the nearest come first.
  [[nodiscard]] bool is_sorted() const { return is_sorted_; }

  void keep_first(Index count) { size_ = count; }

  /// Adds those of the sites from `begin` to `end` that are within the limit. Their `distances`
  /// can be read in whole lanes.
  void add_within(double limit, Index begin, Index end, const double* distances) {
    if (std::ssize(sites_) < size_ + end - begin + kLanes) make_room(end - begin);
    double* kept_distances = distances_.data();
    double* kept_sites = sites_.data();
    Index size = size_;
    const Lanes past_last = static_cast<double>(end);
    Lanes sites = Lanes::ramp(static_cast<double>(begin));
    for (Index i = 0; i < end - begin; i += kLanes, sites += kLanes) {
      const Lanes distance = Lanes::load(distances + i);
      const unsigned chosen = bits_of((distance <= limit) & (sites < past_last));
      compress(sites, chosen, kept_sites + size);
      size += compress(distance, chosen, kept_distances + size);
    }
    size_ = size;
    is_sorted_ = false;
  }

  void sort();

  /// The largest of the `count` least distances. Nothing if a few passes do not set those apart.
  [[nodiscard]] std::optional<double> quick_cut(Index count);
  /// Call after `quick_cut`.
  [[nodiscard]] Index count_within(double limit) const;
  /// Call after `quick_cut`.
  void keep_within(double limit);

 private:
  void make_room(Index more);
  [[nodiscard]] double largest_within(double limit) const;

  std::vector<double> distances_;
  std::vector<double> sites_;  ///< As doubles, so that they move in lanes with their distances
  Index size_ = 0;
  bool is_sorted_ = false;
};

}  // namespace planish::detail
