#include "local/space/mesh.hpp"

#include <Eigen/Eigenvalues>
#include <numeric>

#include "support/median.hpp"

namespace planish::detail {
namespace {

constexpr Index kNodes = 4;  // Along each axis
constexpr Index kChecks = 4;
/// A cell must match its exact fits within this share of the surface's spread.
constexpr double kTolerance = 0.01;
/// And within this in the logarithm of the influence, which sets leverages and standard errors.
constexpr double kInfluenceTolerance = 0.12;

Index digit(Index vertex, Index axis) { return (vertex >> (2 * axis)) & 3; }

/// The weights of the cubic through 0, 1, 2 and 3.
std::array<double, kNodes> lagrange(double t) {
  return {-(t - 1) * (t - 2) * (t - 3) / 6, t * (t - 2) * (t - 3) / 2, -t * (t - 1) * (t - 3) / 2,
          t * (t - 1) * (t - 2) / 6};
}

/// Some evenly spread sites of a list, one a column.
Eigen::MatrixXd some_points(const PointTree& tree, const std::vector<Index>& sites, Index count) {
  Eigen::MatrixXd points(tree.dimension(), count);
  for (Index k = 0; k < count; ++k)
    tree.copy_site(sites[(std::ssize(sites) - 1) * k / (count - 1)], &points(0, k));
  return points;
}

/// A robust standard deviation.
double spread_of(Eigen::VectorXd values) {
  const Index size = values.size();
  values = (values.array() - order_statistic(values.data(), size, size / 2)).abs();
  return 1.5 * order_statistic(values.data(), size, size / 2);
}

}  // namespace

struct Mesh::Pending {
  Index cell;
  std::vector<Index> sites;
};

Mesh::Mesh(const PointTree& tree, const Fit& fit)
    : dimension_(tree.dimension()), per_cell_(Index{1} << (2 * dimension_)), cells_(1) {
  std::vector<Pending> pending{{0, std::vector<Index>(tree.sites())}};
  std::iota(pending[0].sites.begin(), pending[0].sites.end(), 0);
  const std::vector<Corner> places = orient(tree, pending[0].sites);
  const Eigen::VectorXd sample = fit(some_points(tree, pending[0].sites, 32)).row(0);
  const Eigen::Array2d tolerance{
      kTolerance * spread_of(sample) + 1e-12 * sample.cwiseAbs().maxCoeff() + 1e-300,
      kInfluenceTolerance};
  std::map<Corner, Index> known;
  vertices_.resize(dimension_, 0);
  while (true) {
    std::erase_if(pending, [&](const Pending& p) { return std::ssize(p.sites) < 2 * per_cell_; });
    if (pending.empty()) return;
    Eigen::MatrixXd checks(dimension_, kChecks * std::ssize(pending));
    for (Index k = 0; k < std::ssize(pending); ++k)
      checks.middleCols(kChecks * k, kChecks) = some_points(tree, pending[k].sites, kChecks);
    const Eigen::Matrix3Xd exact = fit(checks);

    std::vector<Corner> added;
    for (Index k = 0; k < std::ssize(pending); ++k) {
      Cell& cell = cells_[pending[k].cell];
      cell.tighten(Cell::around(places, pending[k].sites));
      if (cell.sides().maxCoeff(&cell.axis) <=
          exact.row(2).segment(kChecks * k, kChecks).minCoeff())
        place_vertices(cell, known, added);
    }
    const Index count = std::ssize(added);
    vertices_.conservativeResize(dimension_, vertices_.cols() + count);
    for (Index k = 0; k < count; ++k)
      vertices_.col(vertices_.cols() - count + k) =
          axes_ * Eigen::Map<const Eigen::VectorXd>(added[k].data(), dimension_);
    fits_.conservativeResize(2, vertices_.cols());
    fits_.rightCols(count) = fit(vertices_.rightCols(count)).topRows(2);

    std::vector<Pending> next;
    for (Index k = 0; k < std::ssize(pending); ++k) {
      Cell& cell = cells_[pending[k].cell];
      if (!cell.vertices.empty()) {
        bool matches = true;
        for (Index c = kChecks * k; c < kChecks * (k + 1); ++c) {
          Eigen::Array2d blended;
          blend_in(cell, turned(&checks(0, c)), fits_, blended.data());
          matches =
              matches && ((blended - exact.col(c).head<2>().array()).abs() <= tolerance).all();
        }
        if (matches) continue;
        cell.axis = roughest_axis(cell, tolerance);
        cell.vertices = {};
      }
      const Index axis = cell.axis;
      const double middle = cell.cut = std::midpoint(cell.low[axis], cell.high[axis]);
      if (middle == cell.low[axis] || middle == cell.high[axis]) continue;
      std::array<Cell, 2> halves{cell, cell};
      halves[0].high[axis] = halves[1].low[axis] = middle;
      const Index left = cell.left = std::ssize(cells_);
      cells_.insert(cells_.end(), halves.begin(), halves.end());
      next.insert(next.end(), {{left, {}}, {left + 1, {}}});
      for (const Index site : pending[k].sites)
        next[next.size() - (places[site][axis] < middle ? 2 : 1)].sites.push_back(site);
    }
    pending = std::move(next);
  }
}

auto Mesh::turned(const double* point) const -> Corner {
  Corner place{};
  for (Index axis = 0; axis < dimension_; ++axis) {
    for (Index j = 0; j < dimension_; ++j) place[axis] += axes_(j, axis) * point[j];
  }
  return place;
}

auto Mesh::Cell::around(const std::vector<Corner>& places, const std::vector<Index>& sites)
    -> Cell {
  Cell box{places[sites[0]], places[sites[0]]};
  for (const Index site : sites) {
    for (Index j = 0; j < kMostPredictors; ++j) {
      box.low[j] = std::min(box.low[j], places[site][j]);
      box.high[j] = std::max(box.high[j], places[site][j]);
    }
  }
  return box;
}

/// Only where much is empty, since a cell that moves shares no vertices with its neighbours.
void Mesh::Cell::tighten(const Cell& bounds) {
  for (Index j = 0; j < kMostPredictors; ++j) {
    if (bounds.sides()[j] > 0.2 * sides()[j]) continue;
    low[j] = bounds.low[j];
    high[j] = bounds.high[j];
  }
}

/// Sets the axes and the first cell, and gives the sites' coordinates along them.
auto Mesh::orient(const PointTree& tree, const std::vector<Index>& sites) -> std::vector<Corner> {
  std::vector<Corner> places(tree.sites());
  const auto volume_along = [&](Eigen::MatrixXd axes) {
    axes_ = std::move(axes);
    for (const Index site : sites) {
      tree.copy_site(site, places[site].data());
      places[site] = turned(places[site].data());
    }
    cells_[0] = Cell::around(places, sites);
    return cells_[0].sides().head(dimension_).prod();
  };
  Eigen::MatrixXd sample = some_points(tree, sites, 1024);
  sample.colwise() -= sample.rowwise().mean().eval();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> principal(sample * sample.transpose());
  const double along_principal = volume_along(principal.eigenvectors());
  if (along_principal < volume_along(Eigen::MatrixXd::Identity(dimension_, dimension_)) / 2)
    volume_along(principal.eigenvectors());
  return places;
}

/// Neighbouring cells, and a cell and its halves, share vertices.
void Mesh::place_vertices(Cell& cell, std::map<Corner, Index>& known,
                          std::vector<Corner>& points) const {
  for (Index vertex = 0; vertex < per_cell_; ++vertex) {
    Corner point{};
    Corner key{};
    for (Index j = 0; j < dimension_; ++j) {
      point[j] = std::lerp(cell.low[j], cell.high[j],
                           static_cast<double>(digit(vertex, j)) / (kNodes - 1));
      // Rounded, so that thirds that were reached by different routes agree.
      int exponent = 0;
      const double mantissa = std::frexp(point[j], &exponent);
      key[j] = std::ldexp(std::round(std::ldexp(mantissa, 42)), exponent);
    }
    const auto [place, is_new] = known.try_emplace(key, std::ssize(known));
    if (is_new) points.push_back(point);
    cell.vertices.push_back(place->second);
  }
}

/// By third differences, among the axes along which the cell is not yet thin.
Index Mesh::roughest_axis(const Cell& cell, const Eigen::Array2d& tolerance) const {
  constexpr std::array<double, kNodes> kThirdDifference{-1, 3, -3, 1};
  const Eigen::Array4d shares = cell.sides().array() / cells_[0].sides().array().max(1e-300);
  std::pair<double, Index> roughest{0, cell.axis};
  for (Index j = 0; j < dimension_; ++j) {
    if (shares[j] < 0.2 * shares.maxCoeff()) continue;
    double roughness = 0;
    for (Index vertex = 0; vertex < per_cell_; ++vertex) {
      if (digit(vertex, j) != 0) continue;
      Eigen::Array2d difference = Eigen::Array2d::Zero();
      for (Index k = 0; k < kNodes; ++k)
        difference +=
            kThirdDifference[k] * fits_.col(cell.vertices[vertex + (k << (2 * j))]).array();
      roughness += (difference.abs() / tolerance).sum();
    }
    if (roughness > roughest.first) roughest = {roughness, j};
  }
  return roughest.second;
}

void Mesh::blend_in(const Cell& cell, const Corner& point, const MatrixView& at_vertices,
                    double* out) const {
  std::array<double, 256> weights;
  weights[0] = 1;
  for (Index j = 0, size = 1; j < dimension_; ++j, size *= kNodes) {
    const double side = cell.high[j] - cell.low[j];
    const auto along = lagrange(side > 0 ? (kNodes - 1) * (point[j] - cell.low[j]) / side : 0);
    for (Index k = kNodes - 1; k >= 0; --k) {
      for (Index i = 0; i < size; ++i) weights[k * size + i] = along[k] * weights[i];
    }
  }
  for (Index row = 0; row < at_vertices.rows(); ++row) {
    double total = 0;
    for (Index vertex = 0; vertex < per_cell_; ++vertex)
      total += weights[vertex] * at_vertices(row, cell.vertices[vertex]);
    out[row] = total;
  }
}

bool Mesh::blend(const double* query, const MatrixView& at_vertices, double* out) const {
  const Corner point = turned(query);
  const Cell* cell = cells_.data();
  while (cell->left != 0) cell = &cells_[cell->left + (point[cell->axis] < cell->cut ? 0 : 1)];
  if (cell->vertices.empty()) return false;
  for (Index j = 0; j < dimension_; ++j) {
    if (point[j] < cell->low[j] || point[j] > cell->high[j]) return false;
  }
  blend_in(*cell, point, at_vertices, out);
  return true;
}

}  // namespace planish::detail
