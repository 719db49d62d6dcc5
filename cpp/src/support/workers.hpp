#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "planish/execution.hpp"
#include "support/buffer.hpp"

namespace planish::detail {

/// The threads of one public call. They start at the first loop that repays them and end with
/// the call, so none is alive at a `fork`.
///
/// Tasks are cut by the data and never by the thread count, which keeps results bit-identical.
/// A loop inside a parallel loop runs on its own thread.
class Workers {
 public:
  explicit Workers(const Execution& execution);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Calls task(i) for each i below `count`. `nanoseconds` is a rough cost of one task.
  template <class Task>
  void for_each(Index count, double nanoseconds, const Task& task) {
    run({.count = count,
         .nanoseconds = nanoseconds,
         .context = &task,
         .call = [](const void* context, Index i) { (*static_cast<const Task*>(context))(i); }});
  }

  /// Calls task(begin, end) on consecutive ranges of `grain` items, at `nanoseconds` an item.
  template <class Task>
  void for_ranges(Index count, Index grain, double nanoseconds, const Task& task) {
    for_each(ceil_div(count, grain), nanoseconds * static_cast<double>(std::min(count, grain)),
             [&](Index i) { task(i * grain, std::min(count, (i + 1) * grain)); });
  }

  /// Like `for_ranges`, and adds up what the task returns, in order.
  template <class Total, class Task>
  Total sum_ranges(Index count, Index grain, double nanoseconds, Total total, const Task& task) {
    std::vector<Total> parts(ceil_div(count, grain));
    for_ranges(count, grain, nanoseconds,
               [&](Index begin, Index end) { parts[begin / grain] = task(begin, end); });
    for (const Total& part : parts) total += part;
    return total;
  }

  /// Throws `Interrupted` if the caller has asked to stop. Loops do this between tasks.
  void checkpoint();

  /// Sets the share of the work that is done; the caller hears of it at the next checkpoint.
  void report(double share) { progress_.store(share, std::memory_order_relaxed); }

 private:
  struct Loop {
    Index count;
    double nanoseconds;
    const void* context;
    void (*call)(const void*, Index);
  };

  void run(const Loop& loop);
  void run_in_parallel(const Loop& loop);
  bool have_helpers(Index wanted);
  void help();
  void drain(const Loop& loop);
  void abandon(std::exception_ptr error);

  const Execution& execution_;
  const std::thread::id caller_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<double> progress_ = -1;
  int thread_limit_ = 0;
  std::vector<std::thread> helpers_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable idle_;
  const Loop* loop_ = nullptr;
  std::exception_ptr error_;
  bool closing_ = false;
  std::atomic<bool> in_loop_ = false;
  std::atomic<bool> failed_ = false;
  std::atomic<int> generation_ = 0;
  std::atomic<int> busy_helpers_ = 0;
  std::atomic<Index> next_task_ = 0;
};

/// Rows per task in loops that spend a few nanoseconds on each.
inline constexpr Index kRowGrain = 16384;

}  // namespace planish::detail
