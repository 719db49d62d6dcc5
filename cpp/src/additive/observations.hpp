#pragma once

#include <numbers>

#include "additive/family.hpp"
#include "support/buffer.hpp"

namespace planish::detail {

/// The rows of an additive fit: a view of the caller's, or a copy of some of those.
class Observations {
 public:
  Observations(const MatrixView& all_x, const VectorView& all_y, const AdditiveRows& rows)
      : x(all_x),
        y(all_y),
        weights_(data_or_null(rows.weights)),
        offset_(data_or_null(rows.offset)) {}

  [[nodiscard]] Index size() const { return y.size(); }
  [[nodiscard]] double weight(Index row) const { return weight_at(weights_, row); }
  [[nodiscard]] Eigen::ArrayXd all_weights() const {
    return Eigen::ArrayXd::NullaryExpr(size(), [this](Index row) { return weight(row); });
  }
  [[nodiscard]] bool has_offset() const { return offset_ != nullptr; }
  [[nodiscard]] Column y_in(Index begin, Index count) const { return y.segment(begin, count); }
  [[nodiscard]] Column weights_in(Index begin, Index count) const {
    return part(weights_, begin, count, 1);
  }
  [[nodiscard]] Column offset_in(Index begin, Index count) const {
    return part(offset_, begin, count, 0);
  }

  /// Calls visit(begin, count) for each chunk of rows, in order.
  template <class Visit>
  void for_chunks(const Visit& visit) const {
    for (Index begin = 0; begin < size(); begin += kChunkRows)
      visit(begin, std::min<Index>(kChunkRows, size() - begin));
  }

  [[nodiscard]] Observations subset(const std::vector<Index>& picked) const {
    const auto gather = [&](const double* values) -> Eigen::VectorXd {
      if (!values) return {};
      return Eigen::Map<const Eigen::VectorXd>(values, size())(picked);
    };
    const auto copy = std::make_shared<const Copy>(Copy{
        x(picked, Eigen::indexing::all), gather(y.data()), {gather(weights_), gather(offset_)}});
    Observations some(copy->x, copy->y, copy->rows);
    some.copy_ = copy;
    return some;
  }

  /// Up to `count` rows that are spread evenly, but out of step with any cycle in their order.
  [[nodiscard]] Observations sample(Index count) const {
    if (size() <= count) return *this;
    std::vector<Index> picked(count);
    for (Index i = 0; i < count; ++i) {
      const Index first = i * size() / count;
      const Index next = (i + 1) * size() / count;
      const auto room = static_cast<double>(next - first);
      const double turns = static_cast<double>(i) * std::numbers::phi;
      picked[i] = first + static_cast<Index>(room * (turns - std::floor(turns)));
    }
    return subset(picked);
  }

  MatrixView x;
  VectorView y;

 private:
  struct Copy {
    Eigen::MatrixXd x;
    Eigen::VectorXd y;
    AdditiveRows rows;
  };

  static Column part(const double* values, Index begin, Index count, double otherwise) {
    if (!values) return Column::Constant(count, otherwise);
    return Eigen::Map<const Eigen::ArrayXd>(values + begin, count);
  }

  const double* weights_;
  const double* offset_;
  std::shared_ptr<const Copy> copy_;
};

}  // namespace planish::detail
