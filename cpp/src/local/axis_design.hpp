#pragma once

#include <mutex>
#include <optional>

#include "local/windows.hpp"

namespace planish::detail {

/// One predictor in order, with the windows that its fits have in common.
class AxisDesign : public SortedAxis {
 public:
  explicit AxisDesign(SortedAxis axis) : SortedAxis(std::move(axis)) {}

  /// The windows of a compact kernel. When one size is asked for twice running, as it is for many
  /// series, they are stored for all sites.
  [[nodiscard]] Windows shared_windows(const WindowSize& size, Workers& workers) const {
    std::unique_lock lock(mutex_);
    if (!latest_ || latest_->size() != size) return latest_.emplace(*this, size);
    Windows windows = *latest_;
    // No lock is held while computing, for the reason given at `Lazy`.
    lock.unlock();
    windows.remember(workers);
    lock.lock();
    latest_ = windows;
    return windows;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<Windows> latest_;
};

}  // namespace planish::detail
