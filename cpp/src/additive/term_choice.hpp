#pragma once

#include "additive/observations.hpp"
#include "additive/term_basis.hpp"
#include "neighbors/sorted_axis.hpp"

namespace planish::detail {

/// The dense coefficients of a model; the levels of its largest random effect are not among them.
inline constexpr Index kMostCoefficients = 3000;

/// The options' terms, or an automatic one a column. Throws for options that are out of range or
/// conflict.
std::vector<Term> checked_terms(const AdditiveOptions& options, Index columns);

/// The columns that one term reads.
std::vector<Index> columns_of(const Term& term);

/// Gives each term its kind, its levels and its knots, and enlarges the bases that prove too small.
class TermChoice {
 public:
  /// Throws if the model would be too large.
  TermChoice(std::vector<Term> terms, const Observations& rows, Criterion criterion,
             Workers& workers);

  [[nodiscard]] const std::vector<TermBasis>& bases() const { return bases_; }
  [[nodiscard]] bool can_grow(Index term) const;
  void grow(Index term, Workers& workers);

 private:
  void resolve_kinds(Criterion criterion, Workers& workers);
  void count_levels(TermBasis& basis) const;
  void place_knots(Index term, Index size, Workers& workers);
  void eliminate_largest_factor();
  [[nodiscard]] bool is_automatic(Index term) const;
  [[nodiscard]] const SortedAxis& sampled_axis(Index column, Workers& workers);
  [[nodiscard]] Index dense_size() const;

  std::vector<Term> asked_;
  const Observations& rows_;
  std::vector<TermBasis> bases_;
  std::vector<std::unique_ptr<const SortedAxis>> axes_;
  std::vector<Eigen::VectorXd> sampled_x_;
  std::vector<bool> is_full_;  ///< Whether a term's knots already pass its distinct values
};

}  // namespace planish::detail
