#pragma once

#include "support/buffer.hpp"
#include "support/workers.hpp"

namespace planish::detail {

struct Sorted {
  Buffer<double> values;  ///< Ascending
  Buffer<Index> order;    ///< Where each came from; equal values keep their order
};

/// Sorts finite values by distributing them over buckets: linear time on data of any usual shape,
/// and n log n at worst.
Sorted sort_values(const double* values, Index size, Workers& workers);

/// The same on the calling thread.
Sorted sort_values(const double* values, Index size);

}  // namespace planish::detail
