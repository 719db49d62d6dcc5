#pragma once

#include "additive/fitted_model.hpp"

namespace planish::detail {

/// The sum of the terms at some rows, on the scale of the link.
struct LinkValues {
  Index begin;
  Index count;
  Column value;
  Column variance;  ///< Empty unless it was asked for

  template <class Vector>
  [[nodiscard]] auto part_of(Vector& all) const {
    return all.segment(begin, count).array();
  }
};

/// Visits each chunk of x, with all the terms or with the one of a query.
void evaluate_links(const AdditiveFit& fit, const MatrixView& x, const Eigen::VectorXd& offset,
                    std::optional<TermQuery> query, bool with_variance, Workers& workers,
                    const std::function<void(const LinkValues&)>& visit);

/// The variance of a new y at each of those rows.
Column variance_of_rows(const AdditiveFit& fit, const MatrixView& x, const LinkValues& links);

/// Fills the leverages, and the leave-one-out residuals of one step of Newton's method.
void leave_rows_out(const AdditiveFit& fit, const Observations& all, Diagnostics& result,
                    Workers& workers);

}  // namespace planish::detail
