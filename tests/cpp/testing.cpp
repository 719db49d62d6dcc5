#include "testing.hpp"

#include <cstdio>
#include <random>
#include <vector>

namespace testing {
namespace {

std::vector<std::pair<const char*, void (*)()>>& tests() {
  static std::vector<std::pair<const char*, void (*)()>> all;
  return all;
}

}  // namespace

bool add_test(const char* name, void (*body)()) noexcept {
  tests().emplace_back(name, body);
  return true;
}

Sample make_sample(Spacing spacing, planish::Index rows, planish::Index predictors) {
  std::mt19937_64 random(rows);
  std::uniform_real_distribution<double> uniform(0, 10);
  std::normal_distribution<double> normal;
  Sample sample{Eigen::MatrixXd(rows, predictors), Eigen::VectorXd(rows)};
  for (double& x : sample.x.reshaped()) {
    x = uniform(random);
    if (spacing == Spacing::tied) x = std::round(10 * x) / 10;
    if (spacing == Spacing::clustered) x = 2 * std::floor(x / 2) + 1e-4 * normal(random);
    if (spacing == Spacing::heavy_tailed) x = normal(random) / (x - 5);
  }
  sample.y = sample.x.array().sin().rowwise().sum();
  for (double& y : sample.y) y += 0.3 * normal(random);
  return sample;
}

}  // namespace testing

int main() {
  int failed = 0;
  for (const auto& [name, body] : testing::tests()) {
    try {
      body();
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
      ++failed;
    }
  }
  std::printf("%d passed, %d failed\n", static_cast<int>(testing::tests().size()) - failed, failed);
  return failed == 0 ? 0 : 1;
}
