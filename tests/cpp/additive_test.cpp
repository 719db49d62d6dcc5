// Every path of an additive model, for the sanitizers. The values are tested from Python.

#include "planish/additive.hpp"

#include "testing.hpp"

using namespace planish;
using namespace testing;

namespace {

/// Two numbers, a factor of 3 levels, and one of 120.
Eigen::MatrixXd with_factors(const Sample& sample) {
  Eigen::MatrixXd x(sample.y.size(), 4);
  x.leftCols(2) = sample.x;
  for (Index i = 0; i < x.rows(); ++i)
    x.row(i).tail(2) << static_cast<double>(i % 3), static_cast<double>(i % 120);
  return x;
}

}  // namespace

TEST(additive_models_are_finite_and_come_back_from_their_stored_form) {
  const Sample sample = make_sample(kSpacings[0], 300, 2);
  const Eigen::MatrixXd x = with_factors(sample);
  Eigen::VectorXd chances = (1 + (-sample.y.array()).exp()).inverse();
  chances[7] = std::nan("");
  const Term rising{.kind = TermKind::smooth, .shape = {1, -1}, .n_basis = 6};
  const Term cycle{.kind = TermKind::smooth, .column = 1, .by = 2, .period = 3, .n_basis = 5};
  const Term surface{.kind = TermKind::surface, .second_column = 1, .n_basis = 4, .degree = 2};
  const Term levels{.kind = TermKind::random_effect, .column = 3};
  Eigen::MatrixXd at = x;
  at.leftCols(2) *= 1.5;
  at(0, 3) = 999;
  for (const AdditiveOptions& options :
       {AdditiveOptions{.terms = {{.column = 1}, {.column = 2}}, .time = 0},
        AdditiveOptions{.terms = {rising, levels}, .family = Family::binomial},
        AdditiveOptions{.terms = {cycle}, .family = Family::gamma},
        AdditiveOptions{.terms = {surface}, .family = Family::negative_binomial},
        AdditiveOptions{.terms = {rising, levels}, .quantile = 0.8}}) {
    const auto model = AdditiveModel::fit(x, chances, options);
    const Estimate estimate = model.estimate(at);
    EXPECT(model.summary().converged && model.summary().rows == 299);
    EXPECT(estimate.standard_error.allFinite());
    EXPECT(model.estimate_term(at, {.derivative = 1}).standard_error.allFinite());
    EXPECT(model.diagnostics(x, chances).leverage.allFinite());
    EXPECT_EQUAL(AdditiveModel::restore(model.store()).estimate(at).standard_error,
                 estimate.standard_error);
  }
}

TEST(an_additive_model_does_not_depend_on_the_thread_count) {
  const Sample sample = make_sample(kSpacings[0], 20'000, 2);
  const auto fitted = [&](int threads) {
    return AdditiveModel::fit(sample.x, sample.y, {.time = 0}, {}, {.threads = threads})
        .predict(sample.x);
  };
  EXPECT_EQUAL(fitted(3), fitted(1));
}
