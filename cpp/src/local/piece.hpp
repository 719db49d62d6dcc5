#pragma once

#include "local/problem.hpp"

// The blocks and pieces of `block_fit.hpp`.

namespace planish::detail {

inline constexpr Index kMostBlockQueries = kBatchSize;
/// How many sites an edge or the middle of the window may pass within a block.
inline constexpr Index kMostBlockSteps = 576;
inline constexpr Index kMostGroups = kMostBlockQueries / kLanes;

struct Block {
  const WindowBatch& batch;
  Index begin;
  Index end;
  double unit;      ///< The length of x over which t grows by one
  double y_origin;  ///< What is taken off y before it is summed
  /// The x of a site near the queries. Gaussian weights are relative to its own.
  double reference;

  [[nodiscard]] Index groups() const { return ceil_div(end - begin, kLanes); }
  [[nodiscard]] Index first_of(Index group) const { return begin + group * kLanes; }
  /// Spare lanes repeat the last query.
  [[nodiscard]] PLANISH_INLINE Lanes load(const BatchColumn<double>& values, Index group) const {
    return Lanes::load(&values[first_of(group)], end - first_of(group), values[end - 1]);
  }
};

enum class Side : std::uint8_t {
  left,
  middle,
  right,
  newest,  ///< In a one-sided window: left of the queries, and moving with their right edge
};

struct Piece {
  Side side;  ///< Its side of the queries. A middle piece has them among its sites.
  /// Sites that are in the piece for every query
  Index lo;
  Index hi;
  /// A left or right piece also takes in the sites out to each window's edge.
  bool reaches_edge;
  double anchor;
};

/// The piece's moments about its anchor for each group of queries, from power sums. With `squared`,
/// the kernel is squared and only the moments of x are set.
template <int Degree>
void compact_moments(Kernel kernel, bool squared, const MomentTree& tree, const Block& block,
                     const Piece& piece, Moments<Degree>* out);

/// The moments of whole windows about the block's reference, by `wide_moments.cpp`. Returns false
/// if the block does not suit that.
template <int Degree>
bool wide_moments(const BatchProblem& problem, const Block& block, Moments<Degree>* out);

/// The same as `compact_moments` for the Gaussian kernel, whose pieces never move.
template <int Degree>
void gaussian_moments(bool squared, const MomentTree& tree, const Block& block, const Piece& piece,
                      Moments<Degree>* out);

}  // namespace planish::detail
