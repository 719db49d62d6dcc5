#pragma once

#include <mutex>
#include <optional>

namespace planish::detail {

/// A value that is computed when first read, from any thread.
///
/// No lock is held while computing: that could deadlock with a caller's own lock, such as
/// Python's, in a stop callback. Threads that race compute equal values and the first is kept.
template <class T>
class Lazy {
 public:
  template <class Compute>
  const T& get(const Compute& compute) const {
    std::unique_lock lock(mutex_);
    if (value_) return *value_;
    lock.unlock();
    T value = compute();
    lock.lock();
    return value_ ? *value_ : value_.emplace(std::move(value));
  }

  /// The value, after `get` has returned.
  [[nodiscard]] const T& known() const { return *value_; }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace planish::detail
