// The members of `AxisBackend` for very many queries under the Gaussian kernel. That fit is
// analytic in x, so a short series holds it to rounding over a quarter of a bandwidth. Queries then
// need no sort and no fit of their own.

#include "local/axis_backend.hpp"
#include "support/scratch.hpp"

namespace planish::detail {
namespace {

constexpr int kCellsABandwidth = 4;

}  // namespace

std::optional<ChebyshevCells::Grid> AxisBackend::cells_for(const Queries& queries) const {
  constexpr double kFewestQueriesACell = 64;
  constexpr Index kFewestQueries = 4096;
  const Index count = queries.are_rows ? axis_.sites() : queries.x.rows();
  if (problem_->spec.kernel != Kernel::gaussian || count < kFewestQueries) return std::nullopt;
  const double width = windows_.size().bandwidth / kCellsABandwidth;
  // Long tails would take most of the cells.
  for (const Index trimmed : {Index{0}, axis_.sites() / 50}) {
    const double low = axis_.site_x()[trimmed];
    const double cells =
        std::floor((axis_.site_x()[axis_.sites() - 1 - trimmed] - low) / width) + 1;
    if (cells * kFewestQueriesACell <= static_cast<double>(count))
      return ChebyshevCells::Grid{low, width, static_cast<Index>(cells)};
  }
  return std::nullopt;
}

void AxisBackend::fit_nodes(const FitRequest& request, const Eigen::VectorXd& nodes,
                            const Outputs& outputs, Workers& workers) const {
  // The nodes within one bandwidth share a window and its sums.
  constexpr Index kGrain = Index{kCellsABandwidth} * ChebyshevCells::kNodes;
  constexpr double kWidestGap = 0.25;  // Of h
  const double heaviest = problem_->data.heaviest_weight();
  const double* site_x = axis_.site_x();
  workers.for_ranges(nodes.size(), kGrain, 10 * kNanoseconds, [&](Index begin, Index end) {
    const Scratch<WindowBatch> batch;
    const Scratch<LocalFits> fits;
    batch->size = end - begin;
    std::copy_n(&nodes[begin], batch->size, batch->x.begin());
    windows_.at_queries(*batch);
    fit(request, *batch, nullptr, *fits);
    for (Index j = 0; j < batch->size; ++j) {
      const Index next = batch->mid[j];
      const bool is_in_gap = next > 0 && next < axis_.sites() &&
                             site_x[next] - site_x[next - 1] > kWidestGap * batch->h[j];
      if (is_in_gap || fits->degree[j] < problem_->spec.degree) fits->value[j] = std::nan("");
    }
    for (const Index j : doubtful_in(*batch, *fits, heaviest)) fits->value[j] = std::nan("");
    std::copy_n(fits->value.begin(), batch->size, outputs.value + begin);
    if (outputs.variance)
      std::copy_n(fits->variance.begin(), batch->size, outputs.variance + begin);
  });
}

std::vector<Index> AxisBackend::evaluate_in_cells(const FitRequest& request,
                                                  const ChebyshevCells::Grid& grid,
                                                  const Queries& queries, const Outputs& outputs,
                                                  Workers& workers) const {
  const Eigen::VectorXd nodes = grid.nodes();
  Eigen::VectorXd node_values(nodes.size());
  Eigen::VectorXd node_variances(outputs.variance ? nodes.size() : 0);
  fit_nodes(request, nodes,
            {node_values.data(), outputs.variance ? node_variances.data() : nullptr}, workers);
  const ChebyshevCells values(grid, node_values);
  std::optional<ChebyshevCells> variances;
  if (outputs.variance) variances.emplace(grid, node_variances);
  std::vector<std::vector<Index>> left(ceil_div(queries.x.rows(), kRowGrain));
  workers.for_ranges(queries.x.rows(), kRowGrain, 3, [&](Index begin, Index end) {
    values.evaluate(queries.x.data() + begin, end - begin, outputs.value + begin);
    if (variances)
      variances->evaluate(queries.x.data() + begin, end - begin, outputs.variance + begin);
    if (!variances && !std::isnan(Eigen::ArrayXd::Map(outputs.value + begin, end - begin).sum()))
      return;
    for (Index i = begin; i < end; ++i) {
      if (std::isnan(outputs.value[i]) || (variances && std::isnan(outputs.variance[i])))
        left[begin / kRowGrain].push_back(i);
    }
  });
  std::vector<Index> all_left;
  for (const std::vector<Index>& part : left)
    all_left.insert(all_left.end(), part.begin(), part.end());
  return all_left;
}

}  // namespace planish::detail
