#include "additive/coordinates.hpp"

#include "support/dense.hpp"

namespace planish::detail {
namespace {

/// A column for each difference of this order. With a period they wrap around.
Eigen::MatrixXd difference_columns(const Margin& margin, int order) {
  const Penalty penalty = margin.splines().penalty(order);
  const Index size = margin.distinct_splines();
  const Index count = size < margin.splines().size() ? size : penalty.rank(size);
  Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(size, count);
  for (Index j = 0; j < count; ++j) {
    for (Index row = j; const double entry : penalty.stencil(j))
      columns(row++ % size, j) += order % 2 == 0 ? entry : -entry;
  }
  return columns;
}

/// Orthonormal columns that are orthogonal to a vector of positive sum, by one reflection.
Eigen::MatrixXd complement_of(const Eigen::VectorXd& vector) {
  Eigen::VectorXd normal = vector.normalized();
  normal[0] += 1;
  const Index size = vector.size();
  return Eigen::MatrixXd::Identity(size, size).rightCols(size - 1) -
         normal * normal.tail(size - 1).transpose() / normal[0];
}

/// The penalty's eigenvectors among the coefficients that are orthogonal to `sums`, smoothest
/// first.
SymmetricEigen modes_of(const Margin& margin, int order, const Eigen::VectorXd& sums,
                        Workers& workers) {
  constexpr double kLeastShare = 1e-15;
  const Eigen::MatrixXd allowed = complement_of(sums);
  const Eigen::MatrixXd differences =
      product(allowed.transpose(), difference_columns(margin, order), workers);
  SymmetricEigen modes =
      symmetric_eigen(product(differences, differences.transpose(), workers), workers);
  modes.values = modes.values.cwiseMax(kLeastShare * modes.values.maxCoeff());
  modes.values.head(std::max<Index>(differences.rows() - differences.cols(), 0)).setZero();
  modes.vectors = product(allowed, modes.vectors, workers);
  return modes;
}

/// Differences of the coefficients, of which the curve's derivatives are positive mixtures.
Eigen::MatrixXd shape_columns(const Margin& margin, Shape shape) {
  Eigen::MatrixXd slopes = shape.slope * difference_columns(margin, 1);
  if (shape.curvature == 0) return slopes;
  Eigen::MatrixXd columns = shape.curvature * difference_columns(margin, 2);
  if (shape.slope == 0) return columns;
  // Given the curvature, the slope at one end bounds all the others.
  columns.conservativeResize(Eigen::NoChange, columns.cols() + 1);
  columns.rightCols(1) = slopes.col(shape.slope == shape.curvature ? 0 : slopes.cols() - 1);
  return columns;
}

}  // namespace

Coordinates::Coordinates(const Layout& layout, const Eigen::VectorXd& column_sums, double prior,
                         Workers& workers)
    : layout_(layout), ranges_(layout.terms.size()) {
  add_block(0, Eigen::MatrixXd::Ones(1, 1));
  for (Index term = 0; term < std::ssize(ranges_); ++term) {
    const TermBasis& basis = layout.terms[term];
    if (basis.is_eliminated) continue;
    const Eigen::VectorXd sums = column_sums.segment(basis.first, basis.size());
    const Index first = dense_;
    if (basis.term.kind == TermKind::smooth) {
      add_smooth(term, sums, workers);
    } else if (basis.term.kind == TermKind::surface) {
      add_surface(term, sums, workers);
    } else if (basis.term.shrink == true) {
      add_block(basis.first, Eigen::MatrixXd::Identity(basis.size(), basis.size()));
      add_penalty(term, first, Eigen::ArrayXd::Ones(basis.size()), basis.term.lam);
    } else if (basis.is_categorical()) {
      add_factor(basis.first, sums);
    } else {
      add_block(basis.first, Eigen::MatrixXd::Ones(1, 1));
    }
    ranges_[term] = {first, dense_ - first};
  }
  for (Index term = 0; term < std::ssize(ranges_); ++term) {
    if (!layout.terms[term].is_eliminated) continue;
    ranges_[term] = {dense_, layout.levels};
    add_penalty(term, dense_, Eigen::ArrayXd::Ones(layout.levels), layout.terms[term].term.lam);
  }
  penalties_.prior = Eigen::ArrayXd::Constant(size(), prior);
  penalties_.prior[0] = 0;
  constraints_.resize(size(), 0);
  for (const auto& [first, columns] : constrained_) {
    constraints_.conservativeResizeLike(
        Eigen::MatrixXd::Zero(size(), constraints_.cols() + columns.cols()));
    constraints_.rightCols(columns.cols()).middleRows(first, columns.rows()) = columns;
  }
}

Index Coordinates::add_block(Index first_column, Eigen::MatrixXd map) {
  blocks_.push_back({first_column, dense_, std::move(map)});
  return std::exchange(dense_, dense_ + blocks_.back().map.cols());
}

void Coordinates::add_penalty(Index term, Index first, const Eigen::ArrayXd& weights,
                              std::optional<double> given) {
  if ((weights > 0).any()) penalties_.parts.push_back({term, first, weights, given});
}

/// Each level but the commonest is compared with that one.
void Coordinates::add_factor(Index first_column, const Eigen::VectorXd& counts) {
  Index commonest = 0;
  counts.maxCoeff(&commonest);
  const double total = counts.sum();
  Eigen::MatrixXd map(counts.size(), counts.size() - 1);
  for (Index j = 0; j < map.cols(); ++j) {
    const Index level = j < commonest ? j : j + 1;
    map.col(j).setConstant(-counts[level] / total);
    map(level, j) += 1;
  }
  add_block(first_column, std::move(map));
}

void Coordinates::add_smooth(Index term, const Eigen::VectorXd& sums, Workers& workers) {
  const TermBasis& basis = layout_.terms[term];
  const Term& options = basis.term;
  const Margin& margin = basis.margins[0];
  const Index size = basis.splines();
  const Index distinct = margin.distinct_splines();
  Eigen::VectorXd total = Eigen::VectorXd::Zero(distinct);
  for (Index j = 0; j < basis.levels * size; ++j) total[j % size % distinct] += sums[j];
  const auto [weights, vectors] = modes_of(margin, options.penalty_order, total, workers);
  Eigen::MatrixXd map(size, vectors.cols());
  for (Index j = 0; j < size; ++j) map.row(j) = vectors.row(j % distinct);

  for (Index level = 0; level < basis.levels; ++level) {
    const Index first = add_block(basis.first + level * size, map);
    add_penalty(term, first, weights, options.lam);
    const Index unpenalized = (weights.array() == 0).count();
    if (options.shrink == true && !options.lam)
      add_penalty(term, first, Eigen::ArrayXd::Ones(unpenalized), {});
    if (options.shape.is_set())
      constrained_.emplace_back(
          first, product(map.transpose(), shape_columns(margin, options.shape), workers));
  }
  if (basis.has_level_means) add_factor(basis.first + basis.levels * size, sums.tail(basis.levels));
}

/// The products of each column's modes, the constant among them, diagonalise both penalties.
void Coordinates::add_surface(Index term, const Eigen::VectorXd& sums, Workers& workers) {
  const TermBasis& basis = layout_.terms[term];
  const auto with_constant = [&](const Margin& margin) {
    const Index size = margin.splines().size();
    const Eigen::VectorXd constant = Eigen::VectorXd::Ones(size).normalized();
    const auto [values, vectors] = modes_of(margin, basis.term.penalty_order, constant, workers);
    SymmetricEigen all{Eigen::VectorXd(size), Eigen::MatrixXd(size, size)};
    all.values << 0, values;
    all.vectors << constant, vectors;
    return all;
  };
  const SymmetricEigen along = with_constant(basis.margins[0]);
  const SymmetricEigen across = with_constant(basis.margins[1]);
  const Index count = sums.size() - 1;
  Eigen::MatrixXd map(sums.size(), count);
  Eigen::ArrayXd along_weights(count);
  Eigen::ArrayXd across_weights(count);
  for (Index j = 0; j < count; ++j) {
    const auto [b, a] = std::div(j + 1, along.values.size());
    Eigen::Map<Eigen::MatrixXd>(map.col(j).data(), along.values.size(), across.values.size()) =
        along.vectors.col(a) * across.vectors.col(b).transpose();
    map.col(j).array() -= sums.dot(map.col(j)) / sums.sum();
    along_weights[j] = along.values[a];
    across_weights[j] = across.values[b];
  }
  const Index first = add_block(basis.first, std::move(map));
  add_penalty(term, first, along_weights, basis.term.lam);
  add_penalty(term, first, across_weights, basis.term.lam);
  if (basis.term.shrink == true && !basis.term.lam)
    add_penalty(term, first, (along_weights + across_weights == 0).cast<double>(), {});
}

Eigen::MatrixXd Coordinates::expand(const Eigen::MatrixXd& coefficients, Workers& workers) const {
  const Index levels = coefficients.rows() - dense_;
  Eigen::MatrixXd result = Eigen::MatrixXd::Zero(layout_.dense + levels, coefficients.cols());
  for (const auto& [first_column, first, map] : blocks_)
    result.middleRows(first_column, map.rows()) =
        product(map, coefficients.middleRows(first, map.cols()), workers);
  result.bottomRows(levels) = coefficients.bottomRows(levels);
  return result;
}

Covariance Coordinates::expand(const PenalizedSystem& system, const Eigen::MatrixXd& covariance,
                               double dispersion, Workers& workers) const {
  const Eigen::MatrixXd beside = product(covariance, system.level_means(), workers);
  return {expand(expand(covariance, workers).transpose(), workers), -expand(beside, workers),
          dispersion / system.level_pivots() +
              beside.cwiseProduct(system.level_means()).colwise().sum().transpose().array()};
}

Eigen::MatrixXd Coordinates::reduce(const Eigen::MatrixXd& sums, Workers& workers) const {
  const Index levels = sums.rows() - layout_.dense;
  Eigen::MatrixXd result(dense_ + levels, sums.cols());
  for (const auto& [first_column, first, map] : blocks_)
    result.middleRows(first, map.cols()) =
        product(map.transpose(), sums.middleRows(first_column, map.rows()), workers);
  result.bottomRows(levels) = sums.bottomRows(levels);
  return result;
}

NormalEquations Coordinates::reduce(const NormalEquations& equations, Workers& workers) const {
  return {reduce_both_sides(equations.gram, workers), reduce(equations.by_level, workers),
          equations.level_weights, reduce(Eigen::MatrixXd(equations.score), workers),
          equations.deviance};
}

}  // namespace planish::detail
