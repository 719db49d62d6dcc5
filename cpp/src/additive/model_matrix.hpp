#pragma once

#include <functional>

#include "additive/term_basis.hpp"
#include "penalized/normal_equations.hpp"

namespace planish::detail {

/// The covariance of a layout's coefficients. The levels' covariances among themselves are never
/// needed.
struct Covariance {
  Eigen::MatrixXd dense;
  Eigen::MatrixXd with_levels{};  ///< A column a level
  Eigen::VectorXd of_levels{};
};

/// Some neighbouring rows of the model matrix.
struct Chunk {
  Index begin = 0;
  Index count = 0;
  std::vector<Segment> segments;
  /// The column of each row's eliminated level, with a value of 1, or 0 if it is new
  std::optional<Segment> level;

  [[nodiscard]] Column times(const Eigen::VectorXd& coefficients) const;
  [[nodiscard]] Column variances(const Covariance& covariance) const;
};

/// What each row of a chunk adds to the normal equations.
struct RowSums {
  Column score;
  Column weight{};  ///< Needed only for the products
  double deviance = 0;
};

/// The model matrix of some rows. It is made anew, a chunk at a time, in every pass, and so takes
/// no memory.
class ModelMatrix {
 public:
  /// With a query, it has only that term's columns.
  ModelMatrix(const Layout& layout, const MatrixView& x, std::optional<TermQuery> query = {});

  /// Calls `visit` for each chunk, on any thread.
  void for_chunks(const std::function<void(const Chunk&)>& visit, Workers& workers) const;
  /// The same, in order on this thread.
  void for_chunks_in_order(const std::function<void(const Chunk&)>& visit, Workers& workers) const {
    visit_range(0, x_.rows(), visit, workers);
  }
  [[nodiscard]] Eigen::ArrayXd times(const Eigen::VectorXd& coefficients, Workers& workers) const;

  using Work = std::function<RowSums(const Chunk&)>;
  [[nodiscard]] NormalEquations normal_equations(const Work& work, Workers& workers) const {
    return accumulate(work, true, workers);
  }
  /// X' times the scores alone.
  [[nodiscard]] Eigen::VectorXd scores(const Work& work, Workers& workers) const {
    return accumulate(work, false, workers).score;
  }

 private:
  void visit_range(Index begin, Index end, const std::function<void(const Chunk&)>& visit,
                   Workers& workers) const;
  [[nodiscard]] NormalEquations accumulate(const Work& work, bool with_products,
                                           Workers& workers) const;

  const Layout& layout_;
  MatrixView x_;
  std::optional<TermQuery> query_;
  std::span<const TermBasis> terms_;
  Index segments_;
};

}  // namespace planish::detail
