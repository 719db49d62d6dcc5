#pragma once

#include "additive/model_matrix.hpp"
#include "penalized/reml.hpp"

// The model matrix's own coefficients are good for passes over the rows, since a row meets few of
// them. A search wants others, in which each term averages zero, a periodic one meets itself, and
// every penalty is diagonal. A block-diagonal matrix leads from the second kind to the first.

namespace planish::detail {

class Coordinates {
 public:
  /// `column_sums` are those of the model matrix. `prior` is a ridge on all but the intercept.
  Coordinates(const Layout& layout, const Eigen::VectorXd& column_sums, double prior,
              Workers& workers);

  [[nodiscard]] Index size() const { return dense_ + layout_.levels; }
  [[nodiscard]] const Penalties& penalties() const { return penalties_; }
  /// A column for each combination of the coefficients that a shape keeps from being negative.
  [[nodiscard]] const Eigen::MatrixXd& constraints() const { return constraints_; }
  /// The coefficients of one term.
  [[nodiscard]] auto of_term(Index term) const {
    return Eigen::seqN(ranges_[term].first, ranges_[term].second);
  }

  /// Turns coefficients, one set a column, into those of the model matrix. It takes all of them, or
  /// the dense ones alone.
  [[nodiscard]] Eigen::MatrixXd expand(const Eigen::MatrixXd& coefficients, Workers& workers) const;
  /// The whole covariance, from that of the dense coefficients. Given those, the levels vary by
  /// `dispersion` over their pivots.
  [[nodiscard]] Covariance expand(const PenalizedSystem& system, const Eigen::MatrixXd& covariance,
                                  double dispersion, Workers& workers) const;
  /// The transposed map, for sums over the rows.
  [[nodiscard]] Eigen::MatrixXd reduce(const Eigen::MatrixXd& sums, Workers& workers) const;
  [[nodiscard]] Eigen::MatrixXd reduce_both_sides(const Eigen::MatrixXd& products,
                                                  Workers& workers) const {
    return reduce(reduce(products, workers).transpose(), workers);
  }
  [[nodiscard]] NormalEquations reduce(const NormalEquations& equations, Workers& workers) const;

 private:
  struct Block {
    Index first_column;
    Index first;
    Eigen::MatrixXd map;
  };

  /// Gives its first coefficient.
  Index add_block(Index first_column, Eigen::MatrixXd map);
  void add_penalty(Index term, Index first, const Eigen::ArrayXd& weights,
                   std::optional<double> given);
  void add_factor(Index first_column, const Eigen::VectorXd& counts);
  void add_smooth(Index term, const Eigen::VectorXd& sums, Workers& workers);
  void add_surface(Index term, const Eigen::VectorXd& sums, Workers& workers);

  const Layout& layout_;
  std::vector<Block> blocks_;
  Index dense_ = 0;
  std::vector<std::pair<Index, Index>> ranges_;
  Penalties penalties_;
  std::vector<std::pair<Index, Eigen::MatrixXd>>
      constrained_;  ///< Blocks of `constraints_`, by first row
  Eigen::MatrixXd constraints_;
};

}  // namespace planish::detail
