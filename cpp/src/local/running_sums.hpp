#pragma once

#include "local/piece.hpp"

// Power sums that take in the moving sites of a block one at a time, with the lanes running over
// the powers.

namespace planish::detail {

/// Which sites move, and how many of them each query has passed.
struct Motion {
  const Index* position;  ///< A column of the batch
  Index start;
  Index direction;  ///< Zero if nothing moves
  Index steps;

  [[nodiscard]] Index steps_to(Index site) const { return direction * (site - start); }

  /// An edge moves outward from the sites that all of the block's windows hold.
  static Motion of(const Block& block, Side side) {
    const WindowBatch& batch = block.batch;
    const Index* column = (side == Side::left     ? batch.lo
                           : side == Side::middle ? batch.mid
                                                  : batch.hi)
                              .data();
    const Index first = column[block.begin];
    const Index last = column[block.end - 1];
    return side == Side::left ? Motion{column, last, -1, last - first}
                              : Motion{column, first, 1, last - first};
  }
};

/// What each moving site adds to the sums, from left to right.
struct Seeds {
  std::array<Lanes, kMostBlockSteps + kLanes> first_terms;  ///< The weight times s^0, s^1, ...
  std::array<double, kMostBlockSteps + kLanes> strides;     ///< s^kLanes
  std::array<double, kMostBlockSteps + kLanes> responses;

  /// Each weight is multiplied by `factor`.
  void set(const Sites& sites, const Motion& motion, Frame frame, double factor);
};

inline void Seeds::set(const Sites& sites, const Motion& motion, const Frame frame, double factor) {
  const Index first = motion.direction < 0 ? motion.start - motion.steps : motion.start;
  const double inverse_unit = 1 / frame.unit;
  // Local copies, since a vector store may alias anything and would force a reload of each.
  const double* x = sites.x + first;
  const double* weight = sites.weight + first;
  const double* y = sites.y + first;
  for (Index i = 0, steps = motion.steps, available = sites.size - first; i < steps;
       i += kLanes, available -= kLanes) {
    // The next block goes on from here, too much later for the processor to see a stream.
    const Index ahead = i + std::min(available - 1, steps);
    for (const double* column : {x, weight, y}) prefetch(column + ahead);
    const Lanes s = (Lanes::load(x + i, available, 0) - frame.anchor) * inverse_unit;
    std::array<Lanes, kLanes> powers;
    powers[0] = Lanes::load(weight + i, available, 0) * factor;
    Lanes stride = s;
    PLANISH_UNROLL
    for (int k = 1; k < kLanes; ++k) powers[k] = powers[k - 1] * s;
    PLANISH_UNROLL
    for (int k = 1; k < kLanes; k *= 2) stride *= stride;
    transpose(powers.data());
    PLANISH_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) first_terms[i + lane] = powers[lane];
    stride.store(&strides[i]);
    (Lanes::load(y + i, available, 0) - frame.y_origin).store(&responses[i]);
  }
}

/// A row of `XSums` sums of x, and then `YSums` of y.
template <int XSums, int YSums>
class RunningSums {
 public:
  PLANISH_INLINE RunningSums(const double* row, const Seeds& seeds, const Motion& motion)
      : seeds_(seeds), direction_(motion.direction), site_(direction_ < 0 ? motion.steps - 1 : 0) {
    PLANISH_UNROLL
    for (int v = 0; v < kVectors; ++v) sums_[v] = Lanes::load(row + v * kLanes);
  }

  PLANISH_INLINE void add_next_site() {
    Lanes term = seeds_.first_terms[site_];
    const Lanes stride = seeds_.strides[site_];
    const Lanes y = seeds_.responses[site_];
    PLANISH_UNROLL
    for (int v = 0; v < kXVectors; ++v, term *= stride) {
      sums_[v] += term;
      if (kXVectors + v < kVectors) sums_[kXVectors + v] += term * y;
    }
    site_ += direction_;
  }

  PLANISH_INLINE void store(double* row) const {
    PLANISH_UNROLL
    for (int v = 0; v < kVectors; ++v) sums_[v].store(row + v * kLanes);
  }

 private:
  static constexpr int kXVectors = XSums / kLanes;
  static constexpr int kVectors = (XSums + YSums) / kLanes;

  std::array<Lanes, kVectors> sums_;
  const Seeds& seeds_;
  Index direction_;
  Index site_;
};

}  // namespace planish::detail
