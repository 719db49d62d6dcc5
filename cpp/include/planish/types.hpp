#pragma once

#include <Eigen/Core>
#include <string>

#if defined(PLANISH_STATIC)
#define PLANISH_API
#elif defined(_WIN32) && defined(PLANISH_BUILDING)
#define PLANISH_API __declspec(dllexport)
#elif defined(_WIN32)
#define PLANISH_API __declspec(dllimport)
#else
#define PLANISH_API __attribute__((visibility("default")))
#endif

namespace planish {

/// Sizes and positions: 64 bits on 64-bit platforms.
using Index = Eigen::Index;

/// Read-only input with one value a row. NaN marks a missing value.
using VectorView = Eigen::Ref<const Eigen::VectorXd>;

/// Read-only input with one column a predictor. A vector is one predictor.
using MatrixView = Eigen::Ref<const Eigen::MatrixXd>;

/// Read-only series, one a column, with any strides.
using SeriesView =
    Eigen::Ref<const Eigen::MatrixXd, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;

/// A series of a group that has too few rows for the method. Its values are NaN.
struct Shortfall {
  Index series;
  Index group;
  std::string reason;
};

/// Optional weights of the rows. An empty vector means that all are equal.
struct Weights {
  /// Precision weights. A row with weight zero is left out of the fit.
  Eigen::VectorXd sample{};
  /// The weight of each row's error in the criterion of a search; `sample` if empty.
  Eigen::VectorXd score{};
  /// Factors on `sample`, as in a reweighted fit. A zero silences its row but leaves the design
  /// alone: the row still counts for windows, neighbours, knots, centres and scaling. Where a
  /// window holds only silent rows, they share it equally.
  Eigen::VectorXd working{};
};

}  // namespace planish
