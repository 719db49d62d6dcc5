#include "models/found_errors.hpp"

#include "uncertainty/axis_errors.hpp"
#include "uncertainty/space_errors.hpp"

namespace planish::detail {
namespace {

/// The input rows' weights as samples of the noise: zero if they are silent or outliers.
Weights noise_weights(const Sample& sample, const Smoother& smoother) {
  const Weights& given = sample.input().weights;
  const Eigen::ArrayXd robustness = smoother.robustness_weights();
  const bool rejects = (robustness == 0).any() && (robustness > 0).count() >= kFewestRowsForErrors;
  if (!rejects && given.working.size() == 0) return {.sample = given.sample};
  Eigen::ArrayXd weights = Eigen::ArrayXd::Ones(sample.input().y.size());
  if (rejects) weights = sample.usable().to_input_rows((robustness > 0).cast<double>(), 0);
  for (const Eigen::VectorXd* factors : {&given.sample, &given.working}) {
    if (factors->size() > 0) weights *= factors->array();
  }
  return {.sample = weights};
}

}  // namespace

std::unique_ptr<const AutomaticErrors> find_errors(const Sample& sample, const Smoother& smoother,
                                                   const Execution& execution) {
  const Index heard = sample.rows().size() - sample.rows().silent;
  if (heard < kFewestRowsForErrors)
    fail<TooFewRows>("X and y must have at least ", kFewestRowsForErrors,
                     " usable rows to show any noise; got ", heard);
  const Weights weights = noise_weights(sample, smoother);
  Workers workers(execution);
  const UsableRows usable(SharedDesign::of(sample.input().design), sample.input().y, weights,
                          workers);
  if (sample.rows().predictors() > 1) {
    return std::make_unique<const SpaceErrors>(smoother, usable.design().network(true, workers),
                                               usable.rows(), workers);
  }
  return std::make_unique<const AxisErrors>(smoother, usable.design().axis(workers), usable.rows(),
                                            workers);
}

}  // namespace planish::detail
