// Fits counts by hour of day, temperature and station, and fails if the effects are not recovered.

#include <cstdio>
#include <numbers>
#include <planish/additive.hpp>
#include <random>

int main() {
  constexpr int kRows = 3000;
  std::mt19937 random(kRows);  // NOLINT(bugprone-random-generator-seed): the example should repeat
  std::uniform_real_distribution<double> share;
  Eigen::MatrixXd x(kRows, 3);
  Eigen::VectorXd mean(kRows);
  Eigen::VectorXd rides(kRows);
  for (int i = 0; i < kRows; ++i) {
    const double hour = 24 * share(random);
    const double temperature = 30 * share(random);
    const int station = i % 8;
    x.row(i) << hour, temperature, station;
    mean[i] = std::exp(std::sin(std::numbers::pi * hour / 12) + std::tanh(temperature / 10) +
                       0.1 * station);
    rides[i] = std::poisson_distribution<int>(mean[i])(random);
  }

  using planish::TermKind;
  const auto model = planish::AdditiveModel::fit(
      x, rides,
      {.terms = {{.kind = TermKind::smooth, .column = 0, .period = 24},
                 {.kind = TermKind::smooth, .column = 1, .shape = {.slope = 1}},
                 {.kind = TermKind::random_effect, .column = 2}},
       .family = planish::Family::poisson});
  for (const planish::TermSummary& term : model.terms())
    std::printf("column %td  df %5.2f  p %.2g\n", term.term.column, term.df, term.p_value);
  return (model.predict(x).array() / mean.array()).log().abs().mean() < 0.05 ? 0 : 1;
}
