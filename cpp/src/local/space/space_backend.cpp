#include "local/space/space_backend.hpp"

#include "local/retry.hpp"
#include "local/space/mesh_builder.hpp"
#include "local/space/steady_fit.hpp"
#include "local/space/supported_basis.hpp"

namespace planish::detail {

SpaceProblem::SpaceProblem(std::shared_ptr<const SpaceDesign> design, const Rows& rows,
                           const LocalSpec& local_spec, Workers& workers)
    : spec(local_spec),
      data(std::move(design), rows, workers),
      cutoff(is_compact(spec.kernel) ? 0
                                     : gaussian_cutoff(data.response.sites, spec.degree, workers)) {
  // Scoring every row at a wide window is quadratic.
  constexpr double kMostPairs = 2.5e7;
  constexpr double kFewestScored = 1000;
  const auto sites = static_cast<double>(data.tree.sites());
  score_stride = static_cast<Index>(std::ceil(sites / std::max(kFewestScored, kMostPairs / sites)));
}

double SpaceProblem::nanoseconds(double sites) const {
  const auto terms = static_cast<double>(term_count(data.tree.dimension(), spec.degree));
  return 500 + terms * terms * terms +
         sites * (1.5 + 0.1 * static_cast<double>(data.tree.dimension()) + 0.05 * terms * terms);
}

/// What all tasks of one pass over some points share.
class SpaceBackend::Pass {
 public:
  /// With `exact`, even an interpolated surface is fitted exactly.
  Pass(const SpaceBackend& owner, const FitRequest& request, bool exact, Workers& workers);

  /// Exact fits at points, one a column, handed to take(column, fit).
  template <class Take>
  void fit_points(const Eigen::MatrixXd& points, Workers& workers, const Take& take) const;

  /// The weights of the rows that count, robust ones if there are any.
  [[nodiscard]] const SiteWeights& final_weights() const { return robust.sites ? robust : plain; }

  const SpaceBackend& backend;
  SiteWeights plain;
  SiteWeights robust{};
  const Mesh* mesh = nullptr;
  /// What the mesh blends, with a column a vertex: the value; then, unless only values are needed,
  /// the logarithms of the unit leverage and the variance, which keeps their blends positive, and
  /// the gradient.
  Eigen::MatrixXd at_vertices;
};

/// Fits one point after another, exactly or from the mesh.
class SpaceBackend::Fitter final : public SiteFitter {
 public:
  explicit Fitter(const Pass& pass)
      : pass_(pass),
        backend_(pass.backend),
        tree_(backend_.data_.tree),
        fitter_(backend_.data_, backend_.problem_->spec, backend_.problem_->cutoff),
        point_(tree_.dimension()),
        blended_(pass.at_vertices.rows()) {}

  void fit_sites(Index begin, Index end, LocalFits& fits) override {
    for (Index j = 0; j < end - begin; ++j) {
      const PointFit& fit = at_site(tree_, begin + j);
      fits.value[j] = fit.value;
      fits.unit_leverage[j] = fit.unit_leverage;
      fits.variance[j] = fit.variance;
      fits.unweighted[j] = fit.unweighted;
    }
  }

  void fit_without(std::span<const RowOfSite> omitted, LocalFits& fits) override {
    for (std::size_t j = 0; j < omitted.size(); ++j) {
      tree_.copy_site(omitted[j].site, point_.data());
      fits.value[j] = exactly(point_.data(), &omitted[j]).value;
    }
  }

  /// With `steady`, an exact fit between rows is kept from swinging.
  const PointFit& at_site(const PointTree& points, Index site, SteadyFitter* steady = nullptr) {
    points.copy_site(site, point_.data());
    if (!pass_.mesh || !pass_.mesh->blend(point_.data(), pass_.at_vertices, blended_.data())) {
      const PointFit& own = exactly(point_.data());
      const PointFit* steadier = steady ? steady->steadied(point_.data(), own) : nullptr;
      return steadier ? *steadier : own;
    }
    fit_.value = blended_[0];
    fit_.unweighted = !backend_.robust_;
    if (blended_.size() > 1) {
      fit_.unit_leverage = std::exp(blended_[1]);
      fit_.variance = std::exp(blended_[2]);
      fit_.gradient = blended_.tail(point_.size());
    }
    return fit_;
  }

  const PointFit& exactly(const double* point, const RowOfSite* omitted = nullptr) {
    if (!backend_.robust_) return in_window(point, backend_.size_, false, omitted);
    fit_ = in_window(point, backend_.size_, true, omitted);
    fit_.unweighted = false;
    if (fit_.terms == term_count(tree_.dimension(), backend_.problem_->spec.degree)) return fit_;
    const PointFit* again = nullptr;
    const auto refit = [&](const std::vector<Index>& /*this query*/, const Retry& how) {
      const WindowSize size = backend_.size_.widened(how.widening, tree_.rows());
      again = &in_window(point, size, how.robust, omitted);
    };
    const auto gain = [&](Index, Index) { return again->terms - fit_.terms; };
    const auto adopt = [&](Index, Index, bool robust) {
      fit_ = *again;
      fit_.unweighted = !robust;
    };
    retry_thin_windows({0}, refit, gain, adopt);
    return fit_;
  }

 private:
  const PointFit& in_window(const double* point, const WindowSize& size, bool robust,
                            const RowOfSite* omitted) {
    const SiteWeights& weights = robust ? pass_.robust : pass_.plain;
    if (!omitted) return fitter_.fit(point, size, weights);
    const OrderedResponse& response = backend_.response();
    const double* row_weights = robust ? backend_.robust_weights() : response.weights.data();
    const Omission omission{omitted->site, pool_without(tree_, response.y.data(), row_weights,
                                                        omitted->site, omitted->row)};
    return fitter_.fit(point, size, weights, &omission);
  }

  const Pass& pass_;
  const SpaceBackend& backend_;
  const PointTree& tree_;
  PointFitter fitter_;
  Eigen::VectorXd point_;
  Eigen::VectorXd blended_;
  PointFit fit_{};
};

template <class Take>
void SpaceBackend::Pass::fit_points(const Eigen::MatrixXd& points, Workers& workers,
                                    const Take& take) const {
  workers.for_ranges(points.cols(), std::min<Index>(backend.grain_, 4), backend.nanoseconds_,
                     [&](Index begin, Index end) {
                       Fitter fitter(*this);
                       for (Index k = begin; k < end; ++k)
                         take(k, fitter.exactly(points.col(k).data()));
                     });
}

SpaceBackend::Pass::Pass(const SpaceBackend& owner, const FitRequest& request, bool exact,
                         Workers& workers)
    : backend(owner), plain{&owner.data_.response.sites} {
  const SpaceResponse& data = owner.data_;
  if (owner.robust_) robust.sites = &owner.robust_->sites;
  if (request.squares) {
    const double* sample_weights = data.response.weights.data();
    const bool divides = request.squares == SquareSum::variance && sample_weights;
    const auto squares_of = [&](const SquaredWeights& kept, const double* weights) {
      const auto compute = [&] {
        return squared_site_weights(data.tree, weights, divides ? sample_weights : nullptr);
      };
      return kept[divides ? 1 : 0].get(compute).data();
    };
    plain.squared = squares_of(owner.problem_->squared_weights, sample_weights);
    if (owner.robust_)
      robust.squared = squares_of(owner.robust_->squared_weights, owner.robust_weights());
    if (request.derivative > 0) plain.term = robust.term = 1 + request.predictor;
  }
  if (exact || !owner.problem_->spec.interpolate) return;
  mesh = &owner.mesh(workers);
  if (request.derivative == 0 && !request.unit_leverage && !request.squares) {
    at_vertices = mesh->values();
    return;
  }
  at_vertices.resize(3 + data.tree.dimension(), mesh->vertices().cols());
  fit_points(mesh->vertices(), workers, [&](Index k, const PointFit& fit) {
    at_vertices(0, k) = fit.value;
    at_vertices(1, k) = std::log(fit.unit_leverage);
    at_vertices(2, k) = request.squares ? std::log(std::max(fit.variance, 1e-300)) : 0;
    at_vertices.col(k).tail(fit.gradient.size()) = fit.gradient;
  });
}

SpaceBackend::SpaceBackend(std::shared_ptr<const SpaceProblem> problem, const WindowSize& size)
    : problem_(std::move(problem)), data_(problem_->data), size_(size) {
  constexpr double kTaskNanoseconds = 2e7;  // Short enough for Ctrl-C
  const Index sites = data_.tree.sites();
  size_.bandwidth /= data_.scaling.unit();
  nanoseconds_ = problem_->nanoseconds(
      static_cast<double>(size.neighbors > 0 ? std::min(size.neighbors, sites) : sites));
  grain_ = static_cast<Index>(std::clamp(kTaskNanoseconds / nanoseconds_, 1.0, 64.0));
}

Buffer<double> SpaceBackend::reweigh(Buffer<double> weights, Workers& workers) {
  Buffer<double> earlier = robust_ ? std::move(robust_->weights) : Buffer<double>();
  robust_ = std::make_unique<Robust>(data_, std::move(weights), workers);
  return earlier;
}

const Mesh& SpaceBackend::mesh(Workers& workers) const {
  return (robust_ ? robust_->mesh : plain_mesh_).get([&] {
    const Pass pass(*this, {}, true, workers);
    return build_mesh(data_.tree, [&](const Eigen::MatrixXd& points) {
      Eigen::Matrix3Xd fits(3, points.cols());
      pass.fit_points(points, workers, [&](Index k, const PointFit& fit) {
        fits.col(k) = Eigen::Vector3d(fit.value, std::log(fit.unit_leverage), fit.width);
      });
      return fits;
    });
  });
}

void SpaceBackend::evaluate(const Queries& queries, const Outputs& outputs,
                            Workers& workers) const {
  const SpaceQueries sorted(queries, *data_.design, workers);
  FitRequest request{.derivative = outputs.derivative};
  if (outputs.variance) request.squares = SquareSum::variance;
  const bool may_swing = !queries.are_rows && Steadying::applies_to(problem_->spec);
  // A pass finds one variance, so each slope takes its own.
  const Index passes = outputs.variance && outputs.derivative > 0 ? queries.x.cols() : 1;
  for (; request.predictor < passes; ++request.predictor)
    evaluate_at(sorted.points(), request, may_swing, outputs, workers);
}

void SpaceBackend::evaluate_at(const PointTree& points, const FitRequest& request, bool may_swing,
                               const Outputs& outputs, Workers& workers) const {
  const Pass pass(*this, request, false, workers);
  const double variance_scale =
      outputs.derivative > 0 ? square(data_.scaling.factor(request.predictor)) : 1;
  const Pass for_health(*this, may_swing ? kHealthRequest : FitRequest{}, true, workers);
  const SteadyFitter::Weighting weighting{pass.final_weights(), for_health.final_weights(),
                                          data_.response.heaviest_weight()};
  workers.for_ranges(points.sites(), grain_, nanoseconds_, [&](Index begin, Index end) {
    Fitter fitter(pass);
    SteadyFitter steady(data_, problem_->spec, problem_->cutoff, weighting);
    for (Index site = begin; site < end; ++site) {
      const PointFit& fit = fitter.at_site(points, site, may_swing ? &steady : nullptr);
      if (outputs.derivative == 0) points.scatter(site, site + 1, &fit.value, outputs.value);
      if (outputs.variance) {
        const double variance = variance_scale * fit.variance;
        points.scatter(site, site + 1, &variance,
                       outputs.variance + request.predictor * points.rows());
      }
      for (Index j = 0; outputs.derivative > 0 && j < points.dimension(); ++j) {
        const double slope = fit.gradient[j] * data_.scaling.factor(j);
        points.scatter(site, site + 1, &slope, outputs.value + j * points.rows());
      }
    }
  });
}

ErrorSums SpaceBackend::sum_over_sites(const FitRequest& request, bool subsample,
                                       const SiteTask& task, Workers& workers) const {
  const Subsample all(data_.tree.sites());
  const Subsample& picks = !subsample ? all : problem_->scored_sites.get([&] {
    return Subsample::of_sites(data_.tree, data_.response, problem_->score_stride);
  });
  // For so few sites, a mesh would cost more than it saves.
  const Pass pass(*this, request, subsample, workers);
  const auto sum_range = [&](Index begin, Index end) {
    Fitter fitter(pass);
    if (picks.is_whole()) return task(fitter, begin, end);
    ErrorSums sums;
    for (Index i = begin; i < end; ++i)
      sums += task(fitter, picks[i].item, picks[i].item + 1).times(picks[i].count);
    return sums;
  };
  return workers.sum_ranges(picks.size(), grain_, nanoseconds_, ErrorSums{}, sum_range);
}

}  // namespace planish::detail
