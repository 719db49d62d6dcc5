#include "local/space/space_smoother.hpp"

#include "local/robustness.hpp"
#include "local/space/mesh_builder.hpp"
#include "local/space/support.hpp"

namespace planish::detail {

SpaceDesign::SpaceDesign(const Rows& rows, const LocalSpec& local_spec, bool scale,
                         Workers& workers)
    : spec(local_spec),
      data(rows, scale, workers),
      depth(is_compact(spec.kernel) ? 0 : gaussian_depth(data.response.sites, spec.degree)) {
  // Scoring every row at a wide window is quadratic.
  constexpr double kMostPairs = 2.5e7;
  constexpr double kFewestScored = 1000;
  const auto sites = static_cast<double>(data.tree.sites());
  score_stride = static_cast<Index>(std::ceil(sites / std::max(kFewestScored, kMostPairs / sites)));
}

double SpaceDesign::nanoseconds(double sites) const {
  const auto terms = static_cast<double>(term_count(data.tree.dimension(), spec.degree));
  return 500 + terms * terms * terms +
         sites * (1.5 + 0.1 * static_cast<double>(data.tree.dimension()) + 0.05 * terms * terms);
}

/// What all tasks of one pass over some points share.
class SpaceSmoother::Pass {
 public:
  struct Needs {
    bool exact = false;        ///< Even if the surface is interpolated
    bool values_only = false;  ///< Which a mesh has already
    std::optional<SquareSum> squares{};
  };

  Pass(const SpaceSmoother& owner, const Needs& needs, Workers& workers);

  /// Exact fits at points, one a column, handed to take(column, fit).
  template <class Take>
  void fit_points(const Eigen::MatrixXd& points, Workers& workers, const Take& take) const;

  const SpaceSmoother& smoother;
  SiteWeights plain;
  SiteWeights robust{};
  const Mesh* mesh = nullptr;
  /// A column a vertex: the value; then, unless only values are needed, the logarithms of the
  /// influence and the variance, which keeps their blends positive, and the gradient.
  Eigen::MatrixXd at_vertices;

 private:
  std::array<Buffer<double>, 2> noise_;
};

/// Fits one point after another, exactly or from the mesh.
class SpaceSmoother::Task {
 public:
  explicit Task(const Pass& pass)
      : pass_(pass),
        owner_(pass.smoother),
        fitter_(owner_.data_, owner_.spec(), owner_.design_->depth),
        point_(owner_.data_.tree.dimension()),
        blended_(pass.at_vertices.rows()) {}

  const PointFit& at_site(const PointTree& points, Index site) {
    points.copy_site(site, point_.data());
    if (!pass_.mesh || !pass_.mesh->blend(point_.data(), pass_.at_vertices, blended_.data()))
      return exactly(point_.data());
    fit_.value = blended_[0];
    fit_.unweighted = !owner_.robust_;
    if (blended_.size() > 1) {
      fit_.influence = std::exp(blended_[1]);
      fit_.variance = std::exp(blended_[2]);
      fit_.gradient = blended_.tail(point_.size());
    }
    return fit_;
  }

  double without(Index site, Index row) {
    owner_.data_.tree.copy_site(site, point_.data());
    return exactly(point_.data(), site, row).value;
  }

  /// Without `row` of `site`, if those are given.
  const PointFit& exactly(const double* point, Index site = -1, Index row = -1) {
    const SpaceData& data = owner_.data_;
    const auto fit = [&](const Reach& reach, bool robust) -> const PointFit& {
      const SiteWeights& weights = robust ? pass_.robust : pass_.plain;
      if (site < 0) return fitter_.fit(point, reach, weights);
      const Buffer<double>& of_rows = robust ? owner_.robust_->weights : data.response.weights;
      const Omission omission{
          site, pool_without(data.tree, data.response.y.data(), of_rows.data(), site, row)};
      return fitter_.fit(point, reach, weights, &omission);
    };
    if (!owner_.robust_) return fit(owner_.reach_, false);
    fit_ = fit(owner_.reach_, true);
    fit_.unweighted = false;
    if (fit_.terms == term_count(data.tree.dimension(), owner_.spec().degree)) return fit_;
    for (const Retry& retry : kRetries) {
      const PointFit& again =
          fit(owner_.reach_.widened(retry.widening, data.tree.rows()), retry.robust);
      if (retry.replaces(static_cast<double>(fit_.terms), static_cast<double>(again.terms))) {
        fit_ = again;
        fit_.unweighted = !retry.robust;
      }
      if (!fit_.unweighted) break;
    }
    return fit_;
  }

 private:
  const Pass& pass_;
  const SpaceSmoother& owner_;
  PointFitter fitter_;
  Eigen::VectorXd point_;
  Eigen::VectorXd blended_;
  PointFit fit_{};
};

template <class Take>
void SpaceSmoother::Pass::fit_points(const Eigen::MatrixXd& points, Workers& workers,
                                     const Take& take) const {
  workers.for_ranges(points.cols(), std::min<Index>(smoother.grain_, 4), smoother.nanoseconds_,
                     [&](Index begin, Index end) {
                       Task task(*this);
                       for (Index k = begin; k < end; ++k)
                         take(k, task.exactly(points.col(k).data()));
                     });
}

SpaceSmoother::Pass::Pass(const SpaceSmoother& owner, const Needs& needs, Workers& workers)
    : smoother(owner), plain{&owner.data_.response.sites} {
  const SpaceData& data = owner.data_;
  if (owner.robust_) robust.sites = &owner.robust_->sites;
  if (needs.squares) {
    const double* divisor =
        needs.squares == SquareSum::variance ? data.response.weights.data() : nullptr;
    plain.noise =
        (noise_[0] = squared_site_weights(data.tree, data.response.weights.data(), divisor)).data();
    if (owner.robust_)
      robust.noise =
          (noise_[1] = squared_site_weights(data.tree, owner.robust_->weights.data(), divisor))
              .data();
  }
  if (needs.exact || !owner.spec().interpolate) return;
  mesh = &owner.mesh(workers);
  if (needs.values_only) {
    at_vertices = mesh->values();
    return;
  }
  at_vertices.resize(3 + data.tree.dimension(), mesh->vertices().cols());
  fit_points(mesh->vertices(), workers, [&](Index k, const PointFit& fit) {
    at_vertices.col(k) << fit.value, std::log(fit.influence),
        needs.squares ? std::log(fit.variance) : 0, fit.gradient;
  });
}

SpaceSmoother::SpaceSmoother(std::shared_ptr<const SpaceDesign> design, const Reach& reach,
                             Workers& workers)
    : LocalSmoother(design->spec), design_(std::move(design)), data_(design_->data), reach_(reach) {
  const PointTree& tree = data_.tree;
  reach_.bandwidth /= data_.scaling.unit();
  nanoseconds_ = design_->nanoseconds(static_cast<double>(
      reach.neighbors > 0 ? std::min(reach.neighbors, tree.sites()) : tree.sites()));
  grain_ = static_cast<Index>(std::clamp(2e7 / nanoseconds_, 1.0, 64.0));
  const auto find_residuals = [&] {
    Buffer<double> values(tree.rows());
    const Pass pass(*this, {.values_only = true}, workers);
    workers.for_ranges(tree.sites(), grain_, nanoseconds_, [&](Index begin, Index end) {
      Task task(pass);
      for (Index site = begin; site < end; ++site) {
        const double value = task.at_site(tree, site).value;
        tree.for_rows(site, site + 1, [&](Index, Index row) {
          values[row] = std::abs(data_.response.y[row] - value);
        });
      }
    });
    return values;
  };
  const auto adopt = [&](Buffer<double> weights) {
    robust_ = std::make_unique<Robust>(data_, std::move(weights), workers);
  };
  iterate_robustly(spec().robust_iterations, data_.response, find_residuals, adopt, workers);
}

const Mesh& SpaceSmoother::mesh(Workers& workers) const {
  return (robust_ ? robust_->mesh : plain_mesh_).get([&] {
    const Pass pass(*this, {.exact = true}, workers);
    return build_mesh(data_.tree, [&](const Eigen::MatrixXd& points) {
      Eigen::Matrix3Xd fits(3, points.cols());
      pass.fit_points(points, workers, [&](Index k, const PointFit& fit) {
        fits.col(k) << fit.value, std::log(fit.influence), fit.width;
      });
      return fits;
    });
  });
}

double SpaceSmoother::leverage(const PointFit& fit, Index row) const {
  return fit.influence * (fit.unweighted ? data_.response.weight(row) : robust_->weights[row]);
}

void SpaceSmoother::evaluate(const Queries& queries, const Answers& answers,
                             Workers& workers) const {
  const SpaceQueries sorted(queries, data_, workers);
  const PointTree& points = sorted.points();
  Pass::Needs needs{.values_only = !answers.variance && answers.derivative == 0};
  if (answers.variance) needs.squares = SquareSum::variance;
  const Pass pass(*this, needs, workers);
  workers.for_ranges(points.sites(), grain_, nanoseconds_, [&](Index begin, Index end) {
    Task task(pass);
    for (Index site = begin; site < end; ++site) {
      const PointFit& fit = task.at_site(points, site);
      if (answers.derivative == 0) points.scatter(site, site + 1, &fit.value, answers.value);
      if (answers.variance) points.scatter(site, site + 1, &fit.variance, answers.variance);
      for (Index j = 0; answers.derivative > 0 && j < points.dimension(); ++j) {
        const double slope = fit.gradient[j] * data_.scaling.factor(j);
        points.scatter(site, site + 1, &slope, answers.value + j * points.rows());
      }
    }
  });
}

ErrorSums SpaceSmoother::visit_rows(const Visit& visit, Workers& workers) const {
  const PointTree& tree = data_.tree;
  const OrderedResponse& response = data_.response;
  const Subsample all(tree.sites());
  const Subsample& picks = !visit.subsample ? all : design_->scored_sites.get([&] {
    return Subsample::of_sites(tree, response, design_->score_stride);
  });
  const Pass pass(*this, {.exact = visit.subsample}, workers);
  const auto sum_range = [&](Index begin, Index end) {
    Task task(pass);
    ErrorSums sums;
    for (Index i = begin; i < end; ++i) {
      const Index site = picks[i].item;
      RowSink sink(visit.take);
      const PointFit& fit = task.at_site(tree, site);
      std::vector<std::pair<Index, RowFit>> refits;
      tree.for_rows(site, site + 1, [&](Index, Index row) {
        const double own = leverage(fit, row);
        const RowFit found{tree.origin(row),
                           response.y[row],
                           response.score_weight(row),
                           fit.value,
                           own,
                           (response.y[row] - fit.value) / (1 - own)};
        if (!visit.leave_out || 1 - own >= kLeastOthersShare) return sink.add(found);
        refits.emplace_back(row, found);
      });
      for (auto& [row, found] : refits) {
        found.loo_residual = found.y - task.without(site, row);
        sink.add(found);
      }
      sums += sink.finish().times(picks[i].count);
    }
    return sums;
  };
  return workers.sum_ranges(picks.size(), grain_, nanoseconds_, ErrorSums{}, sum_range);
}

ResidualSum SpaceSmoother::residual_sum(Workers& workers) const {
  const PointTree& tree = data_.tree;
  const Pass pass(*this, {.squares = SquareSum::plain}, workers);
  return workers.sum_ranges(
      tree.sites(), grain_, nanoseconds_, ResidualSum{}, [&](Index begin, Index end) {
        Task task(pass);
        ResidualSum sum;
        for (Index site = begin; site < end; ++site) {
          const PointFit& fit = task.at_site(tree, site);
          tree.for_rows(site, site + 1, [&](Index, Index row) {
            if (robust_ && robust_->weights[row] == 0) return;
            sum += local_residual(data_.response.y[row] - fit.value, data_.response.weight(row),
                                  leverage(fit, row), fit.variance);
          });
        }
        return sum;
      });
}

std::optional<Eigen::VectorXd> SpaceSmoother::robustness_weights() const {
  if (!robust_) return std::nullopt;
  return robustness_in_input_order(data_.tree, data_.response, robust_->weights.data());
}

}  // namespace planish::detail
