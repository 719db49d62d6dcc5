#pragma once

#include "planish/model.hpp"
#include "planish/rank_weights.hpp"

namespace planish {

struct KNNOptions {
  Smoothing k = automatic;  ///< Whole numbers
  RankWeights weights = RankWeights::uniform;
  bool scale = true;  ///< Divide each of several predictors by its trimmed standard deviation
  Criterion criterion = Criterion::automatic;
  Errors errors = Errors::automatic;
};

/// The weighted mean of the k nearest rows. Rows at equal distance share their ranks' weights.
class PLANISH_API KNNRegression : public Model {
 public:
  static KNNRegression fit(const Design& x, const VectorView& y, const KNNOptions& options = {},
                           Weights weights = {}, const Execution& execution = {});

  /// The k in use.
  [[nodiscard]] Index k() const { return k_; }

 private:
  using Model::Model;
  Index k_ = 0;
};

}  // namespace planish
