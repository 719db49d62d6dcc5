#include "local/space/mesh_builder.hpp"

#include <map>
#include <numeric>

#include "support/median.hpp"
#include "support/svd.hpp"

namespace planish::detail {
namespace {

/// A cell must match its exact fits within this share of the surface's spread.
constexpr double kTolerance = 0.01;
/// And within this in the logarithm of the unit leverage, which sets leverages and standard errors.
constexpr double kLeverageTolerance = 0.12;

Index digit(Index vertex, Index axis) { return (vertex >> (2 * axis)) & 3; }

std::vector<Index> evenly_spread(const std::vector<Index>& sites, Index count) {
  std::vector<Index> some(count);
  for (Index k = 0; k < count; ++k) some[k] = sites[(std::ssize(sites) - 1) * k / (count - 1)];
  return some;
}

/// One a column.
Eigen::MatrixXd points_of(const PointTree& tree, const std::vector<Index>& sites) {
  Eigen::MatrixXd points(tree.dimension(), std::ssize(sites));
  for (Index k = 0; k < points.cols(); ++k) tree.copy_site(sites[k], &points(0, k));
  return points;
}

/// A robust standard deviation.
double spread_of(Eigen::VectorXd values) {
  const Index size = values.size();
  values = (values.array() - order_statistic(values.data(), size, size / 2)).abs();
  return 1.5 * order_statistic(values.data(), size, size / 2);
}

}  // namespace

class MeshBuilder {
 public:
  MeshBuilder(const PointTree& tree, const ExactFits& fit)
      : tree_(tree),
        fit_(fit),
        dimension_(tree.dimension()),
        mesh_(dimension_),
        places_(tree.sites()) {}

  /// One generation of cells at a time, so that its exact fits run side by side.
  Mesh build() && {
    std::vector<Pending> pending{{0, std::vector<Index>(tree_.sites())}};
    std::iota(pending[0].sites.begin(), pending[0].sites.end(), 0);
    orient(pending[0].sites);
    const Eigen::VectorXd sample =
        fit_(points_of(tree_, evenly_spread(pending[0].sites, 32))).row(0);
    tolerance_ << kTolerance * spread_of(sample) + 1e-12 * sample.cwiseAbs().maxCoeff() + 1e-300,
        kLeverageTolerance;
    while (!pending.empty()) {
      std::erase_if(pending,
                    [&](const Pending& p) { return std::ssize(p.sites) < 2 * mesh_.per_cell_; });
      fit_checks(pending);
      fit_vertices(pending);
      std::vector<Pending> next;
      for (const Pending& one : pending) {
        if (!matches(one)) split(one, next);
      }
      pending = std::move(next);
    }
    return std::move(mesh_);
  }

 private:
  using Cell = Mesh::Cell;
  using Corner = Mesh::Corner;

  struct Pending {
    Index cell;
    std::vector<Index> sites;
    /// The sites at both ends of each axis, and then some evenly spread ones
    std::vector<Index> checks{};
  };

  [[nodiscard]] std::vector<Index> ends_of(const std::vector<Index>& sites) const {
    std::vector<Index> ends;
    for (Index j = 0; j < dimension_; ++j) {
      Index low = sites[0];
      Index high = sites[0];
      for (const Index site : sites) {
        if (places_[site][j] < places_[low][j]) low = site;
        if (places_[site][j] > places_[high][j]) high = site;
      }
      ends.insert(ends.end(), {low, high});
    }
    return ends;
  }

  [[nodiscard]] Cell box_through(const std::vector<Index>& ends) const {
    Cell box;
    for (Index j = 0; j < dimension_; ++j) {
      box.low[j] = places_[ends[2 * j]][j];
      box.high[j] = places_[ends[2 * j + 1]][j];
    }
    return box;
  }

  /// Cells lie along the principal axes of strongly correlated predictors, which keeps their
  /// vertices near the data.
  void orient(const std::vector<Index>& sites) {
    const auto volume_along = [&](Eigen::MatrixXd axes) {
      mesh_.axes_ = std::move(axes);
      for (const Index site : sites) {
        tree_.copy_site(site, places_[site].data());
        places_[site] = mesh_.turned(places_[site].data());
      }
      mesh_.cells_[0] = box_through(ends_of(sites));
      return mesh_.cells_[0].sides().head(dimension_).prod();
    };
    Eigen::MatrixXd sample = points_of(tree_, evenly_spread(sites, 1024));
    sample.colwise() -= sample.rowwise().mean().eval();
    const Eigen::MatrixXd principal = SmallSvd(sample.transpose()).v.rowwise().reverse();
    const double along_principal = volume_along(principal);
    if (along_principal < volume_along(Eigen::MatrixXd::Identity(dimension_, dimension_)) / 2)
      volume_along(principal);
  }

  void fit_checks(std::vector<Pending>& pending) {
    std::vector<Index> unknown;
    for (Pending& one : pending) {
      one.checks = ends_of(one.sites);
      for (const Index site : evenly_spread(one.sites, mesh_.per_cell_ / 4))
        one.checks.push_back(site);
      for (const Index site : one.checks) {
        if (exact_.try_emplace(site, Eigen::Vector3d::Zero()).second) unknown.push_back(site);
      }
    }
    const Eigen::Matrix3Xd fits = fit_(points_of(tree_, unknown));
    for (Index k = 0; k < fits.cols(); ++k) exact_.at(unknown[k]) = fits.col(k);
  }

  /// Shrinks a cell to its rows along the axes where much is empty. It does so only there, since a
  /// cell that moves shares no vertices with its neighbours.
  void tighten(Cell& cell, const Cell& bounds) const {
    for (Index j = 0; j < dimension_; ++j) {
      // Just above a fifth, so that no grid lies exactly on the limit.
      constexpr double kMostlyEmpty = 0.21;
      if (bounds.sides()[j] > kMostlyEmpty * cell.sides()[j]) continue;
      cell.low[j] = bounds.low[j];
      cell.high[j] = bounds.high[j];
    }
  }

  void fit_vertices(const std::vector<Pending>& pending) {
    std::vector<Corner> added;
    for (const Pending& one : pending) {
      Cell& cell = mesh_.cells_[one.cell];
      tighten(cell, box_through(one.checks));
      const double longest = cell.sides().maxCoeff(&cell.axis);
      if (std::ranges::all_of(one.checks,
                              [&](Index site) { return longest <= exact_.at(site)[2]; }))
        place_vertices(cell, added);
    }
    const Index count = std::ssize(added);
    Eigen::MatrixXd points(dimension_, count);
    for (Index k = 0; k < count; ++k)
      points.col(k) = mesh_.axes_ * Eigen::Map<const Eigen::VectorXd>(added[k].data(), dimension_);
    mesh_.vertices_.conservativeResize(dimension_, std::ssize(known_));
    mesh_.vertices_.rightCols(count) = points;
    mesh_.fits_.conservativeResize(2, std::ssize(known_));
    mesh_.fits_.rightCols(count) = fit_(points).topRows(2);
  }

  /// Neighbouring cells, and a cell and its halves, share vertices.
  void place_vertices(Cell& cell, std::vector<Corner>& points) {
    for (Index vertex = 0; vertex < mesh_.per_cell_; ++vertex) {
      Corner point{};
      Corner key{};
      for (Index j = 0; j < dimension_; ++j) {
        point[j] = std::lerp(cell.low[j], cell.high[j],
                             static_cast<double>(digit(vertex, j)) / (Mesh::kNodes - 1));
        // Rounded, so that thirds that were reached by different routes agree.
        int exponent = 0;
        const double mantissa = std::frexp(point[j], &exponent);
        key[j] = std::ldexp(std::round(std::ldexp(mantissa, 42)), exponent);
      }
      const auto [place, is_new] = known_.try_emplace(key, std::ssize(known_));
      if (is_new) points.push_back(point);
      cell.vertices.push_back(place->second);
    }
  }

  [[nodiscard]] bool matches(const Pending& one) const {
    const Cell& cell = mesh_.cells_[one.cell];
    if (cell.vertices.empty()) return false;
    for (Index k = 0; k < std::ssize(one.checks); ++k) {
      // The ends are where a blend is at its worst.
      const double allowance = k < 2 * dimension_ ? 2 : 1;
      Eigen::Array2d blended;
      mesh_.blend_in(cell, places_[one.checks[k]], mesh_.fits_, blended.data());
      const Eigen::Array2d error = blended - exact_.at(one.checks[k]).head<2>().array();
      if (!(error.abs() <= allowance * tolerance_).all()) return false;
    }
    return true;
  }

  /// By third differences, among the axes along which the cell is not yet thin.
  [[nodiscard]] Index roughest_axis(const Cell& cell) const {
    constexpr std::array<double, Mesh::kNodes> kThirdDifference{-1, 3, -3, 1};
    const Eigen::Array4d shares = cell.sides() / mesh_.cells_[0].sides().max(1e-300);
    std::pair<double, Index> roughest{0, cell.axis};
    for (Index j = 0; j < dimension_; ++j) {
      if (shares[j] < 0.2 * shares.maxCoeff()) continue;
      double roughness = 0;
      for (Index vertex = 0; vertex < mesh_.per_cell_; ++vertex) {
        if (digit(vertex, j) != 0) continue;
        Eigen::Array2d difference = Eigen::Array2d::Zero();
        for (Index k = 0; k < Mesh::kNodes; ++k)
          difference +=
              kThirdDifference[k] * mesh_.fits_.col(cell.vertices[vertex + (k << (2 * j))]).array();
        roughness += (difference.abs() / tolerance_).sum();
      }
      if (roughness > roughest.first) roughest = {roughness, j};
    }
    return roughest.second;
  }

  void split(const Pending& one, std::vector<Pending>& next) {
    Cell& cell = mesh_.cells_[one.cell];
    if (!cell.vertices.empty()) cell.axis = roughest_axis(cell);
    cell.vertices = {};
    const Index axis = cell.axis;
    const double middle = std::midpoint(cell.low[axis], cell.high[axis]);
    if (middle == cell.low[axis] || middle == cell.high[axis]) return;
    // Just off the middle, so that rounding does not decide the side of a discrete value there.
    const double cut = cell.cut = middle + 1e-3 * Mesh::kSlack * cell.sides()[axis];
    std::array<Cell, 2> halves{cell, cell};
    halves[0].high[axis] = halves[1].low[axis] = middle;
    const Index left = cell.left = std::ssize(mesh_.cells_);
    mesh_.cells_.insert(mesh_.cells_.end(), halves.begin(), halves.end());
    next.insert(next.end(), {{left, {}}, {left + 1, {}}});
    for (const Index site : one.sites)
      next[next.size() - (places_[site][axis] < cut ? 2 : 1)].sites.push_back(site);
  }

  const PointTree& tree_;
  const ExactFits& fit_;
  Index dimension_;
  Mesh mesh_;
  std::vector<Corner> places_;  ///< The sites' coordinates along the cells' axes
  Eigen::Array2d tolerance_;
  std::map<Index, Eigen::Vector3d> exact_;  ///< The exact fits at the sites that were checked
  std::map<Corner, Index> known_;           ///< The vertices
};

Mesh build_mesh(const PointTree& tree, const ExactFits& fit) {
  return MeshBuilder(tree, fit).build();
}

}  // namespace planish::detail
