#pragma once

#include <memory>
#include <utility>

namespace planish::detail {

/// A large work area that is borrowed from this thread's pool, and returned at the end of the
/// scope.
///
/// Each borrower has its own, so smoothers can nest, and a signal handler can call back into the
/// library. It holds whatever its last borrower left.
template <class T>
class Scratch {
 public:
  Scratch() : pool_(pool()), item_(pool_ ? std::move(pool_) : std::make_unique<Item>()) {
    pool_ = std::move(item_->next);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    item_->next = std::move(pool_);
    pool_ = std::move(item_);
  }

  T& operator*() const { return item_->value; }
  T* operator->() const { return &item_->value; }

 private:
  struct Item {
    T value;
    std::unique_ptr<Item> next;
  };

  static std::unique_ptr<Item>& pool() {
    thread_local std::unique_ptr<Item> first;
    return first;
  }

  std::unique_ptr<Item>& pool_;
  std::unique_ptr<Item> item_;
};

}  // namespace planish::detail
