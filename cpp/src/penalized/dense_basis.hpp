#pragma once

#include "planish/types.hpp"

namespace planish::detail {

/// Basis functions at some rows. They are computed a few rows at a time, and never held whole.
class DenseBasis {
 public:
  [[nodiscard]] virtual Index rows() const = 0;
  [[nodiscard]] virtual Index size() const = 0;
  /// Writes the rows from `begin` on, with a column a function.
  virtual void write(Index begin, Eigen::Ref<Eigen::MatrixXd> out) const = 0;

  /// How many rows fit in the cache at once.
  [[nodiscard]] virtual Index grain() const = 0;
  /// Rough cost of one row.
  [[nodiscard]] virtual double nanoseconds() const = 0;

 protected:
  ~DenseBasis() = default;
};

}  // namespace planish::detail
