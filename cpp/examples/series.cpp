// Many series at once, a seasonal decomposition, and a stream.

#include <iostream>
#include <numbers>
#include <planish/planish.hpp>

int main() try {
  const Eigen::VectorXd month = Eigen::VectorXd::LinSpaced(120, 0, 119);
  Eigen::MatrixXd sales(120, 2);
  sales.col(0) = 0.1 * month.array() + (month.array() * std::numbers::pi / 6).sin();
  sales.col(1) = 2 * sales.col(0);
  sales(30, 1) = std::nan("");

  const planish::Smoothed curves = planish::smooth(month, sales);
  const planish::Decomposition parts = planish::stl(sales, {.seasons = {{.period = 12}}});
  std::cout << "In the gap: " << curves.fitted(30, 1) << ", on a trend of " << parts.trend(30, 1)
            << '\n';

  planish::Stream stream(planish::LoessOptions{.degree = 1, .neighbors = 24});
  double latest = 0;
  for (Eigen::Index i = 0; i < month.size(); ++i) latest = stream.update(month[i], sales(i, 0));
  std::cout << "From the past alone: " << latest << '\n';
  return std::abs(parts.trend(30, 1) - 6) < 0.01 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
