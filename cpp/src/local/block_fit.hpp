#pragma once

#include "local/problem.hpp"

// Local fits on one predictor at a cost that does not grow with the window. This is the main
// algorithm. It is the updating idea of Seifert, Brockmann, Engel and Gasser (1994) and of Fan and
// Marron (1994), arranged so that nothing is ever subtracted.
//
// With t = (x - anchor) / unit, a fit needs the moments
//
//     S_r = sum w K(u) t^r,  r = 0 .. 2 degree,      T_r = sum w K(u) t^r y,  r = 0 .. degree.
//
// On either side of its query a compact kernel is a polynomial, K(u) = sum_k c_k t^k, and only the
// c_k depend on the query. So
//
//     S_r = sum_k c_k P_(k + r),   where   P_m = sum w t^m
//
// are plain power sums over a run of sites, and likewise for T_r. A block is a run of queries whose
// windows differ little. Their windows are cut into three pieces:
//
//                 left piece           middle piece           right piece
//     sites   . . : : | | | | | | | | | | | : : : | | | | | | | | | | | : : . .
//                 ^^^                       ^^^^^                       ^^^
//             the left edges             the queries             the right edges
//
// The sites marked | are the same for every query, and their sums come from the `MomentTree`. Those
// marked : move, and come from a running table with a row for each step (`compact_moments.cpp`).
// Each piece is summed about an anchor among its own sites, where little can cancel.
//
// A block is first fitted quickly: three pieces, and the normal equations. Queries where that may
// have lost digits are fitted again carefully: pieces are split until each is well conditioned by
// itself, and are then combined by rotations. What is still in doubt goes on in smaller blocks, and
// a block of one query, where nothing moves, always succeeds. Very wide tricube windows need no
// pieces (`wide_moments.cpp`).

namespace planish::detail {

/// Fits a block of queries from `first` on by power sums, at a cost that hardly grows with the
/// size of their windows. Returns the next query.
template <int Degree>
Index fit_block(const BatchProblem& problem, const WindowBatch& batch, Index first,
                LocalFits& fits);

}  // namespace planish::detail
