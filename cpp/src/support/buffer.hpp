#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "planish/types.hpp"

namespace planish::detail {

/// Asks for huge pages under a large new array, whose page faults would cost more than filling it.
void prefer_huge_pages(void* data, std::size_t bytes);

/// Frees what `allocate` gave.
struct Deallocate {
  bool in_huge_pages = false;
  void operator()(void* data) const;
};

/// Uninitialised memory. If it is large, it consists of whole huge pages.
std::unique_ptr<void, Deallocate> allocate(std::size_t bytes);

/// An uninitialised vector for results.
inline Eigen::VectorXd new_vector(Index size) {
  Eigen::VectorXd vector(size);
  prefer_huge_pages(vector.data(), size * sizeof(double));
  return vector;
}

/// An uninitialised matrix for results.
inline Eigen::MatrixXd new_matrix(Index rows, Index columns) {
  Eigen::MatrixXd matrix(rows, columns);
  prefer_huge_pages(matrix.data(), matrix.size() * sizeof(double));
  return matrix;
}

/// An owning array that starts uninitialised, so that the threads that fill it also page it in.
template <class T>
class Buffer {
  static_assert(std::is_trivially_default_constructible_v<T> && alignof(T) <= alignof(double));

 public:
  Buffer() = default;
  explicit Buffer(Index size) : data_(allocate(size * sizeof(T))), size_(size) {}
  Buffer(Index size, const T& value) : Buffer(size) { std::fill_n(data(), size, value); }
  Buffer(Buffer&& other) noexcept
      : data_(std::move(other.data_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    data_ = std::move(other.data_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  /// Null when default-constructed.
  [[nodiscard]] T* data() { return static_cast<T*>(data_.get()); }
  [[nodiscard]] const T* data() const { return static_cast<const T*>(data_.get()); }
  T& operator[](Index i) { return data()[i]; }
  const T& operator[](Index i) const { return data()[i]; }

 private:
  std::unique_ptr<void, Deallocate> data_;
  Index size_ = 0;
};

/// Element `i` of optional weights.
inline double weight_at(const double* weights, Index i) { return weights ? weights[i] : 1.0; }

inline const double* data_or_null(const Eigen::VectorXd& vector) {
  return vector.size() > 0 ? vector.data() : nullptr;
}

constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

}  // namespace planish::detail
