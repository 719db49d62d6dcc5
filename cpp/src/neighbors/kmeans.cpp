#include "neighbors/kmeans.hpp"

#include <random>

#include "support/lanes.hpp"

namespace planish::detail {
namespace {

constexpr Index kPointsPerCentre = 256;
constexpr int kMostIterations = 50;
/// A later centre wins only by more than rounding, so ties fall the same way in any unit.
constexpr double kClearlyNearer = 1 - 1e-9;

class Clustering {
 public:
  Clustering(Eigen::MatrixXd points, Eigen::ArrayXd counts, Index centres, Workers& workers)
      : points_(std::move(points)),
        counts_(std::move(counts)),
        centres_(centres, points_.cols()),
        distances_(points_.rows()),
        owners_(points_.rows()),
        workers_(workers) {}

  void seed(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    distances_.setOnes();
    for (Index centre = 0; centre < centres_.rows(); ++centre) {
      workers_.checkpoint();
      double left =
          std::ldexp(static_cast<double>(random() >> 11U), -53) * (distances_ * counts_).sum();
      Index chosen = 0;
      for (Index i = 0; i < points_.rows() && left >= 0; ++i) {
        if (distances_[i] > 0) chosen = i;
        left -= distances_[i] * counts_[i];
      }
      centres_.row(centre) = points_.row(chosen);
      const Eigen::ArrayXd to_new =
          (points_.rowwise() - points_.row(chosen)).rowwise().squaredNorm();
      distances_ = centre == 0 ? to_new : distances_.min(to_new).eval();
    }
  }

  Eigen::MatrixXd iterate() {
    constexpr double kSettled = 2e-3;
    double before = std::numeric_limits<double>::infinity();
    for (int iteration = 0;; ++iteration) {
      assign();
      Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(centres_.rows(), centres_.cols());
      Eigen::ArrayXd sizes = Eigen::ArrayXd::Zero(centres_.rows());
      for (Index i = 0; i < points_.rows(); ++i) {
        const auto owner = static_cast<Index>(owners_[i]);
        sums.row(owner) += counts_[i] * points_.row(i);
        sizes[owner] += counts_[i];
      }
      Index emptiest = 0;
      Index farthest = 0;
      if (sizes.minCoeff(&emptiest) == 0) {
        if (distances_.maxCoeff(&farthest) == 0) return centres_;
        centres_.row(emptiest) = points_.row(farthest);
        continue;
      }
      const double inertia = (distances_ * counts_).sum();
      if (iteration >= kMostIterations || inertia >= (1 - kSettled) * before) return centres_;
      before = inertia;
      centres_ = sums.array().colwise() / sizes;
    }
  }

 private:
  void assign() {
    constexpr Index kVectors = 4;
    const Index size = points_.rows();
    const Index columns = points_.cols();
    const double cost = 0.1 * static_cast<double>(centres_.rows() * (columns + 2));
    workers_.for_ranges(size, 1024, cost, [&](Index begin, Index end) {
      std::vector<Lanes> x(kVectors * columns);
      for (Index first = begin; first < end; first += kVectors * kLanes) {
        const auto start = [&](Index v) { return std::min(end, first + v * kLanes); };
        for (Index k = 0; k < kVectors * columns; ++k) {
          x[k] = Lanes::load(points_.col(k / kVectors).data() + start(k % kVectors),
                             end - start(k % kVectors), 0);
        }
        std::array<Lanes, kVectors> least;
        std::array<Lanes, kVectors> owner;
        least.fill(std::numeric_limits<double>::infinity());
        owner.fill(0.0);
        for (Index centre = 0; centre < centres_.rows(); ++centre) {
          std::array<Lanes, kVectors> distance;
          distance.fill(0.0);
          for (Index j = 0; j < columns; ++j) {
            for (Index v = 0; v < kVectors; ++v)
              distance[v] += square(x[j * kVectors + v] - centres_(centre, j));
          }
          for (Index v = 0; v < kVectors; ++v) {
            owner[v] = select(distance[v] < kClearlyNearer * least[v], static_cast<double>(centre),
                              owner[v]);
            least[v] = min(least[v], distance[v]);
          }
        }
        for (Index v = 0; v < kVectors; ++v) {
          least[v].store(distances_.data() + start(v), end - start(v));
          owner[v].store(owners_.data() + start(v), end - start(v));
        }
      }
    });
  }

  Eigen::MatrixXd points_;
  Eigen::ArrayXd counts_;
  Eigen::MatrixXd centres_;
  Eigen::ArrayXd distances_;  ///< Squared, to the nearest centre
  Eigen::ArrayXd owners_;
  Workers& workers_;
};

}  // namespace

Eigen::MatrixXd kmeans(const Eigen::MatrixXd& points, const DistinctPoints& distinct, Index count,
                       std::uint64_t seed, Workers& workers) {
  const Index stride = std::max<Index>(1, distinct.sites() / (kPointsPerCentre * count));
  Eigen::ArrayXd counts(ceil_div(distinct.sites(), stride));
  for (Index i = 0; i < counts.size(); ++i)
    counts[i] = static_cast<double>(distinct.rows_in(i * stride, i * stride + 1));
  Eigen::MatrixXd thinned =
      distinct.pick(points, counts.size(), workers, [stride](Index i) { return i * stride; });
  Clustering clustering(std::move(thinned), std::move(counts), count, workers);
  clustering.seed(seed);
  return clustering.iterate();
}

}  // namespace planish::detail
