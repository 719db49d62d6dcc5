#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "planish/errors.hpp"

namespace testing {

bool add_test(const char* name, void (*body)()) noexcept;

inline void expect(bool holds, const char* what, int line) {
  if (!holds) throw std::logic_error("line " + std::to_string(line) + ": " + what);
}

/// Whether the call is refused with a message that has these words.
template <class Call>
bool refuses(std::string_view words, const Call& call) {
  try {
    static_cast<void>(call());
  } catch (const planish::InvalidArgument& error) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  }
  return false;
}

inline double largest_gap(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

enum class Design : std::uint8_t { uniform, tied, clustered, heavy_tailed };
inline constexpr std::array kDesigns{Design::uniform, Design::tied, Design::clustered,
                                     Design::heavy_tailed};

struct Sample {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
};

/// A noisy sum of sines.
Sample make_sample(Design design, planish::Index rows, planish::Index predictors = 1);

}  // namespace testing

#define TEST(name)                                                 \
  static void name();                                              \
  static const bool name##_added = testing::add_test(#name, name); \
  static void name()

#define EXPECT(...) testing::expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
