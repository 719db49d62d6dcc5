#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "local/axis_design.hpp"
#include "neighbors/space_design.hpp"
#include "planish/design.hpp"
#include "rbf/network_design.hpp"
#include "support/lazy.hpp"

namespace planish::detail {

/// What stands behind a `Design`: x, and each engine's work on it, done when first asked for.
class SharedDesign {
 public:
  using Pointer = std::shared_ptr<const SharedDesign>;

  /// Views `x`, which must outlive this. `name` is what messages call it.
  SharedDesign(const Eigen::Map<const Eigen::MatrixXd>& x, std::string_view name);
  /// Keeps `x`.
  SharedDesign(Eigen::MatrixXd x, Workers& workers);

  static const Pointer& of(const Design& design) { return design.shared_; }

  /// The design of some ascending rows of `whole`, none of which has a missing x.
  static Pointer subset(const Pointer& whole, const std::vector<Index>& rows, Workers& workers);

  [[nodiscard]] const Eigen::Map<const Eigen::MatrixXd>& x() const { return x_; }
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }

  /// For one predictor. Rows with a missing x are not counted in it.
  [[nodiscard]] const std::shared_ptr<const AxisDesign>& axis(Workers& workers) const;
  /// These two are for designs without gaps.
  [[nodiscard]] const std::shared_ptr<const SpaceDesign>& space(bool scale, Workers& workers) const;
  [[nodiscard]] const std::shared_ptr<const NetworkDesign>& network(bool scale,
                                                                    Workers& workers) const;

 private:
  /// For each row that has an x, its place among the `kept` rows, or -1.
  [[nodiscard]] Buffer<Index> places_among(const std::vector<Index>& kept) const;

  Eigen::MatrixXd own_x_;
  Eigen::Map<const Eigen::MatrixXd> x_;
  bool has_gaps_;
  /// Whether any fit has needed an order. One fit with gaps is quicker without that of all the
  /// rows.
  mutable std::atomic<bool> is_reused_ = false;
  Pointer whole_;             ///< The design whose order this subset follows, if it does
  Buffer<Index> new_places_;  ///< The places here of that design's rows
  Lazy<std::shared_ptr<const AxisDesign>> axis_;
  std::array<Lazy<std::shared_ptr<const SpaceDesign>>, 2> space_;      ///< Unscaled, scaled
  std::array<Lazy<std::shared_ptr<const NetworkDesign>>, 2> network_;  ///< Unscaled, scaled
};

}  // namespace planish::detail
