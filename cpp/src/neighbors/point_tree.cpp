#include "neighbors/point_tree.hpp"

#include <numeric>

#include "neighbors/distinct_points.hpp"

namespace planish::detail {
namespace {

/// Reorders the points of a run, one a row of `coordinates`, along with their `ids`.
class Splitter {
 public:
  Splitter(Eigen::MatrixXd& coordinates, Index* ids, Index size)
      : coordinates_(coordinates), ids_(ids), place_(size), values_(size), spare_ids_(size) {}

  /// Splits near the median of a column that is not constant. Returns where the right part starts.
  Index split(Index begin, Index end, Index column, double least, Workers& workers) {
    constexpr Index kSample = 15;
    const double* x = coordinates_.col(column).data();
    std::array<double, kSample> sample;
    for (Index i = 0; i < kSample; ++i)
      sample[i] = x[begin + (2 * i + 1) * (end - begin) / (2 * kSample)];
    std::nth_element(sample.begin(), sample.begin() + kSample / 2, sample.end());
    const double pivot = std::max(sample[kSample / 2], std::nextafter(least, HUGE_VAL));
    Index middle = begin;
    for (Index i = begin; i < end; ++i) middle += static_cast<Index>(x[i] < pivot);
    if (end - begin > kRowGrain) workers.checkpoint();
    for (Index i = begin, left = begin, right = middle; i < end; ++i) {
      const auto goes_left = static_cast<Index>(x[i] < pivot);
      place_[i] = right + goes_left * (left - right);
      left += goes_left;
      right += 1 - goes_left;
    }
    for (Index j = 0; j < coordinates_.cols(); ++j) {
      if (end - begin > kRowGrain) workers.checkpoint();
      move(coordinates_.col(j).data(), values_.data(), begin, end);
    }
    move(ids_, spare_ids_.data(), begin, end);
    return middle;
  }

 private:
  template <class T>
  void move(T* items, T* spare, Index begin, Index end) const {
    for (Index i = begin; i < end; ++i) spare[place_[i]] = items[i];
    std::copy(spare + begin, spare + end, items + begin);
  }

  Eigen::MatrixXd& coordinates_;
  Index* ids_;
  Buffer<Index> place_;
  Buffer<double> values_;
  Buffer<Index> spare_ids_;
};

}  // namespace

PointTree::PointTree(const Eigen::MatrixXd& points, Workers& workers) {
  const DistinctPoints distinct(points, workers);
  const Index size = distinct.sites();
  const Index columns = points.cols();
  coordinates_ = distinct.pick(points, distinct.sites(), workers, std::identity(), kPadding);
  Buffer<Index> ids(size);
  std::iota(ids.data(), ids.data() + size, 0);
  // Boxes rule out less in more dimensions, so there a leaf is scanned in longer strides.
  const Index leaf = columns <= 4 ? 32 : columns <= 10 ? 64 : kLargestLeaf;
  Splitter splitter(coordinates_, ids.data(), size);
  nodes_.push_back({0, size});
  for (Index first = 0; first < std::ssize(nodes_);) {
    const Index count = std::ssize(nodes_) - first;
    boxes_.resize(2 * nodes_.size() * columns);
    std::vector<Index> middles(count);
    const double cost =
        3.0 * static_cast<double>(columns * (nodes_[first].end - nodes_[first].begin));
    workers.for_each(count, cost, [&](Index k) {
      const auto [begin, end, left] = nodes_[first + k];
      Eigen::Map<Eigen::RowVectorXd> low(&boxes_[2 * (first + k) * columns], columns);
      Eigen::Map<Eigen::RowVectorXd> high(low.data() + columns, columns);
      low = coordinates_.middleRows(begin, end - begin).colwise().minCoeff();
      high = coordinates_.middleRows(begin, end - begin).colwise().maxCoeff();
      Index widest = 0;
      (high - low).maxCoeff(&widest);
      if (end - begin > leaf) middles[k] = splitter.split(begin, end, widest, low[widest], workers);
    });
    for (Index k = 0; k < count; ++k, ++first) {
      if (middles[k] == 0) continue;
      const Node parent = nodes_[first];
      nodes_[first].left = std::ssize(nodes_);
      nodes_.push_back({parent.begin, middles[k]});
      nodes_.push_back({middles[k], parent.end});
    }
  }
  Buffer<Index> input_rows(distinct.rows());
  std::vector<bool> repeated(distinct.rows());
  for (Index site = 0, next = 0; site < size; ++site) {
    if (site % kRowGrain == 0) workers.checkpoint();
    distinct.for_rows(ids[site], ids[site] + 1, [&](Index id, Index row) {
      repeated[next] = row > distinct.first_row(id);
      input_rows[next++] = distinct.input_row(row);
    });
  }
  set_order(std::move(input_rows), [&](Index row) { return repeated[row]; }, workers);
}

}  // namespace planish::detail
