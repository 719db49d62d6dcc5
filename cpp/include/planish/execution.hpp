#pragma once

#include <functional>

#include "planish/types.hpp"

namespace planish {

/// How one call runs. No setting changes a bit of the result, and threads end with the call.
///
/// Both callbacks run on the calling thread, about twenty times a second.
struct Execution {
  /// 0 takes the cores that the process may use, or `OMP_NUM_THREADS` if that is fewer.
  /// -1 takes all of those cores, -2 all but one, and so on.
  int threads = 0;
  /// Return true to end the call with `Interrupted`.
  std::function<bool()> should_stop{};
  /// Receives the share of a search or a training run that is done, as an estimate from 0 to 1. A
  /// fit may hold several of those, and the end of the call is not reported.
  std::function<void(double)> progress{};
};

/// The number of threads that `Execution::threads` stands for on this machine.
PLANISH_API int thread_count(int requested = 0);

}  // namespace planish
