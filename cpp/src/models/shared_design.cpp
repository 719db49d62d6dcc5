#include "models/shared_design.hpp"

#include "support/check.hpp"

namespace planish {
namespace detail {

SharedDesign::SharedDesign(const Eigen::Map<const Eigen::MatrixXd>& x, std::string_view name)
    : x_(x), has_gaps_(check_values(name, x_)) {}

SharedDesign::SharedDesign(Eigen::MatrixXd x, Workers& workers)
    : own_x_(std::move(x)),
      x_(own_x_.data(), own_x_.rows(), own_x_.cols()),
      has_gaps_(check_values("X", x_, workers)) {}

auto SharedDesign::subset(const Pointer& whole, const std::vector<Index>& rows, Workers& workers)
    -> Pointer {
  Eigen::MatrixXd x = new_matrix(std::ssize(rows), whole->x_.cols());
  for (Index column = 0; column < x.cols(); ++column) {
    workers.checkpoint();
    for (Index i = 0; i < x.rows(); ++i) x(i, column) = whole->x_(rows[i], column);
  }
  const auto part = std::make_shared<SharedDesign>(std::move(x), workers);
  if (whole->x_.cols() == 1 && whole->is_reused_.exchange(true)) {
    part->whole_ = whole;
    part->new_places_ = whole->places_among(rows);
  }
  return part;
}

Buffer<Index> SharedDesign::places_among(const std::vector<Index>& kept) const {
  Buffer<Index> places(x_.rows());
  for (Index row = 0, known = 0, next = 0; row < x_.rows(); ++row) {
    if (std::isnan(x_(row, 0))) continue;
    places[known++] = next < std::ssize(kept) && kept[next] == row ? next++ : -1;
  }
  return places;
}

const std::shared_ptr<const AxisDesign>& SharedDesign::axis(Workers& workers) const {
  return axis_.get([&] {
    is_reused_ = true;
    if (whole_) {
      return std::make_shared<const AxisDesign>(
          SortedAxis(*whole_->axis(workers), new_places_.data(), x_.rows(), workers));
    }
    if (!has_gaps_) {
      return std::make_shared<const AxisDesign>(SortedAxis(x_.data(), x_.rows(), workers));
    }
    std::vector<double> known(x_.data(), x_.data() + x_.rows());
    std::erase_if(known, [](double value) { return std::isnan(value); });
    return std::make_shared<const AxisDesign>(SortedAxis(known.data(), std::ssize(known), workers));
  });
}

const std::shared_ptr<const SpaceDesign>& SharedDesign::space(bool scale, Workers& workers) const {
  return space_[scale].get([&] { return std::make_shared<const SpaceDesign>(x_, scale, workers); });
}

const std::shared_ptr<const NetworkDesign>& SharedDesign::network(bool scale,
                                                                  Workers& workers) const {
  return network_[scale].get(
      [&] { return std::make_shared<const NetworkDesign>(x_, scale, workers); });
}

}  // namespace detail

Design::Design(const MatrixView& x, const Execution& execution) {
  if (x.cols() == 0) {
    // In the words that scikit-learn's checks expect.
    detail::fail("X has 0 feature(s) (shape=(", x.rows(),
                 ", 0)) while a minimum of 1 is required.");
  }
  detail::Workers workers(execution);
  Eigen::MatrixXd copy = detail::new_matrix(x.rows(), x.cols());
  workers.for_ranges(x.rows(), detail::kRowGrain, 1, [&](Index begin, Index end) {
    copy.middleRows(begin, end - begin) = x.middleRows(begin, end - begin);
  });
  shared_ = std::make_shared<const detail::SharedDesign>(std::move(copy), workers);
}

Eigen::Map<const Eigen::MatrixXd> Design::x() const { return shared_->x(); }

}  // namespace planish
