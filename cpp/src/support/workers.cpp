#include "support/workers.hpp"

#include <cstdlib>
#include <system_error>
#include <utility>

#include "planish/errors.hpp"
#include "support/cores.hpp"

namespace planish::detail {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kPollInterval = 50ms;
// Loops follow each other within microseconds, sooner than a sleeping thread wakes.
constexpr auto kSpinTime = 200us;
constexpr double kWorthStarting = 120e3;  // nanoseconds
constexpr double kWorthSharing = 10e3;
constexpr int kMostThreads = 256;

int default_threads() {
  const int cores = usable_cores();
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long limit = setting ? std::strtol(setting, nullptr, 10) : 0;
  return limit > 0 && limit < cores ? static_cast<int>(limit) : cores;
}

template <class Condition>
void spin_until(Condition condition) {
  const auto deadline = Clock::now() + kSpinTime;
  while (!condition() && Clock::now() < deadline) std::this_thread::yield();
}

}  // namespace

Workers::Workers(const Execution& execution)
    : execution_(execution), next_poll_(Clock::now() + kPollInterval) {}

Workers::~Workers() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    ++generation_;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Workers::checkpoint() {
  if (failed_.load(std::memory_order_relaxed)) throw Interrupted();
  if (std::this_thread::get_id() != caller_ || Clock::now() < next_poll_) return;
  const double share = progress_.load(std::memory_order_relaxed);
  if (execution_.progress && share >= 0) execution_.progress(share);
  if (execution_.should_stop && execution_.should_stop()) throw Interrupted();
  next_poll_ = Clock::now() + kPollInterval;
}

void Workers::run(const Loop& loop) {
  const double total = loop.nanoseconds * static_cast<double>(loop.count);
  if (loop.count > 1 && !in_loop_ && total > (helpers_.empty() ? kWorthStarting : kWorthSharing) &&
      have_helpers(loop.count - 1)) {
    return run_in_parallel(loop);
  }
  for (Index i = 0; i < loop.count; ++i) {
    if (total > kWorthSharing) checkpoint();
    loop.call(loop.context, i);
  }
}

bool Workers::have_helpers(Index wanted) {
  if (thread_limit_ == 0) thread_limit_ = thread_count(execution_.threads);
  try {
    while (std::ssize(helpers_) < std::min<Index>(wanted, thread_limit_ - 1)) {
      helpers_.emplace_back([this] { help(); });
    }
  } catch (const std::system_error&) {
    // The system has no more threads to give, and fewer compute the same result.
    thread_limit_ = static_cast<int>(helpers_.size()) + 1;
  }
  return !helpers_.empty();
}

void Workers::run_in_parallel(const Loop& loop) {
  {
    const std::scoped_lock lock(mutex_);
    in_loop_ = true;
    loop_ = &loop;
    next_task_ = 0;
    ++generation_;
  }
  wake_.notify_all();
  drain(loop);
  const auto finished = [this] { return busy_helpers_ == 0; };
  spin_until(finished);
  std::unique_lock lock(mutex_);
  loop_ = nullptr;
  while (!idle_.wait_for(lock, kPollInterval, finished)) {
    lock.unlock();
    try {
      checkpoint();
    } catch (...) {
      abandon(std::current_exception());
    }
    lock.lock();
  }
  in_loop_ = false;
  if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
}

void Workers::help() {
  // The C++ runtime allocates a thread's exception state at first use and aborts if it cannot.
  // Touching it now lets this thread throw `bad_alloc` later.
  [[maybe_unused]] const volatile int pending = std::uncaught_exceptions();
  int seen = 0;
  const auto has_news = [&] { return generation_ != seen; };
  while (true) {
    spin_until(has_news);
    std::unique_lock lock(mutex_);
    wake_.wait(lock, has_news);
    seen = generation_;
    if (closing_) return;
    const Loop* loop = loop_;
    if (!loop) continue;
    ++busy_helpers_;
    lock.unlock();
    drain(*loop);
    lock.lock();
    if (--busy_helpers_ == 0) idle_.notify_one();
  }
}

void Workers::drain(const Loop& loop) {
  try {
    while (true) {
      // Neighbouring tasks share cache lines, so they are claimed in runs that shrink to the end.
      const Index run = std::max<Index>(1, (loop.count - next_task_) / (Index{8} * thread_limit_));
      const Index first = next_task_.fetch_add(run);
      if (first >= loop.count) return;
      for (Index i = first; i < std::min(loop.count, first + run); ++i) {
        checkpoint();
        loop.call(loop.context, i);
      }
    }
  } catch (...) {
    abandon(std::current_exception());
  }
}

void Workers::abandon(std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  if (!failed_) error_ = std::move(error);
  failed_ = true;
}

}  // namespace planish::detail

int planish::thread_count(int requested) {
  int count = requested;
  if (requested == 0) count = detail::default_threads();
  if (requested < 0) count = detail::usable_cores() + 1 + requested;
  return std::clamp(count, 1, detail::kMostThreads);
}
