#pragma once

#include <memory>

namespace planish::detail {

/// This thread's reusable `T`. Its contents do not survive a `Workers::checkpoint`, where a signal
/// handler may call back into the library. `Slot` tells apart several that are in use at once.
template <class T, int Slot = 0>
T& scratch() {
  thread_local const std::unique_ptr<T> instance = std::make_unique<T>();
  return *instance;
}

}  // namespace planish::detail
