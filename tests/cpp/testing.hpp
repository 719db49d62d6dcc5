#pragma once

#include <cstdint>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "planish/design.hpp"
#include "planish/errors.hpp"

namespace testing {

bool add_test(const char* name, void (*body)()) noexcept;

inline double largest_gap(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

template <class... Parts>
[[noreturn]] void report(const char* place, const char* expression, const Parts&... parts) {
  std::ostringstream message;
  message.precision(17);
  message << place << ": " << expression;
  (message << ... << parts);
  throw std::logic_error(message.str());
}

template <class Actual, class Limit>
void expect_below(const Actual& actual, const Limit& limit, const char* place, const char* what) {
  if (!(actual < limit)) report(place, what, ": ", actual, " is not below ", limit);
}

template <class Actual, class Expected>
void expect_equal(const Actual& actual, const Expected& expected, const char* place,
                  const char* what) {
  if constexpr (requires { actual.rows(); }) {
    if (actual != expected) report(place, what, ": they differ by ", largest_gap(actual, expected));
  } else if (actual != expected) {
    report(place, what, ": ", actual, " is not ", expected);
  }
}

/// The call must be refused, with a message that has these words.
template <class Call>
void expect_refusal(std::string_view words, const Call& call, const char* place, const char* what) {
  try {
    call();
  } catch (const planish::InvalidArgument& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) return;
    report(place, what, " was refused in other words: ", error.what());
  }
  report(place, what, " was not refused");
}

enum class Spacing : std::uint8_t { uniform, tied, clustered, heavy_tailed };
inline constexpr std::array kSpacings{Spacing::uniform, Spacing::tied, Spacing::clustered,
                                      Spacing::heavy_tailed};

struct Sample {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
  planish::Weights weights{};
  std::optional<planish::Design> design{};  ///< If set, fits take it in place of x.
};

/// A noisy sum of sines.
Sample make_sample(Spacing spacing, planish::Index rows, planish::Index predictors = 1);

}  // namespace testing

#define TEST(name)                                                 \
  static void name();                                              \
  static const bool name##_added = testing::add_test(#name, name); \
  static void name()

#define TESTING_QUOTE(line) #line
#define TESTING_PLACE(line) __FILE__ ":" TESTING_QUOTE(line)
#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : testing::report(TESTING_PLACE(__LINE__), #__VA_ARGS__, " is false"))
#define EXPECT_BELOW(...) testing::expect_below(__VA_ARGS__, TESTING_PLACE(__LINE__), #__VA_ARGS__)
#define EXPECT_EQUAL(...) testing::expect_equal(__VA_ARGS__, TESTING_PLACE(__LINE__), #__VA_ARGS__)
#define EXPECT_REFUSAL(words, ...) \
  testing::expect_refusal(         \
      words, [&] { static_cast<void>(__VA_ARGS__); }, TESTING_PLACE(__LINE__), #__VA_ARGS__)
