#include "additive/model_matrix.hpp"

namespace planish::detail {
namespace {

using Four = Eigen::Map<Eigen::Vector4d>;
using ConstFour = Eigen::Map<const Eigen::Vector4d>;

/// Adds the weighted outer products of two segments to a matrix with this many rows. The columns
/// count from `first_column`.
template <int Width>
void add_products(const Segment& down, const Segment& across, const Column& weights, double* matrix,
                  Index rows, Index first_column) {
  const double* down_values = down.values.data();
  const double* across_values = across.values.data();
  const Index count = weights.size();
  for (Index i = 0; i < count; ++i) {
    const Eigen::Vector4d weighted = weights[i] * ConstFour(down_values + 4 * i);
    double* corner = matrix + (across.first[i] - first_column) * rows + down.first[i];
    for (int k = 0; k < Width; ++k) Four(corner + k * rows) += across_values[4 * i + k] * weighted;
  }
}

void add_chunk(const Chunk& chunk, const RowSums& rows, bool with_products, NormalEquations& sums) {
  const Index dense = sums.dense();
  sums.deviance += rows.deviance;
  // The intercept's sums are taken apart, since adding to one place would wait on memory at each
  // row.
  sums.score[0] += rows.score.sum();
  if (with_products) sums.gram(0, 0) += rows.weight.sum();
  for (const Segment& down : std::span(chunk.segments).subspan(1)) {
    double* score = sums.score.data();
    const double* values = down.values.data();
    for (Index i = 0; i < chunk.count; ++i)
      Four(score + down.first[i]) += rows.score[i] * ConstFour(values + 4 * i);
    if (!with_products) continue;
    for (const Segment& across : std::span(chunk.segments.data(), &down + 1))
      (across.width == 1 ? add_products<1> : add_products<4>)(down, across, rows.weight,
                                                              sums.gram.data(), dense, 0);
    if (chunk.level)
      add_products<1>(down, *chunk.level, rows.weight, sums.by_level.data(), dense, dense);
  }
  if (!chunk.level) return;
  for (Index i = 0; i < chunk.count; ++i) {
    sums.score[chunk.level->first[i]] += rows.score[i];
    if (!with_products) continue;
    sums.level_weights[chunk.level->first[i] - dense] += rows.weight[i];
    sums.by_level(0, chunk.level->first[i] - dense) += rows.weight[i];
  }
}

}  // namespace

Column Chunk::times(const Eigen::VectorXd& coefficients) const {
  Column total(count);
  for (Index i = 0; i < count; ++i) {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const Segment& segment : segments)
      sum += ConstFour(&coefficients[segment.first[i]]).cwiseProduct(segment.values.col(i));
    total[i] = sum.sum() + (level ? level->values(0, i) * coefficients[level->first[i]] : 0);
  }
  return total;
}

Column Chunk::variances(const Covariance& covariance) const {
  Column total(count);
  for (Index i = 0; i < count; ++i) {
    const Index own_level = level ? level->first[i] - covariance.dense.rows() : 0;
    const double level_value = level ? level->values(0, i) : 0;
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const Segment& down : segments) {
      Eigen::Vector4d beside = Eigen::Vector4d::Zero();
      // Each pair of different segments stands for its mirror image too.
      for (const Segment& across : std::span(segments.data(), &down + 1)) {
        if (&across == &down) beside *= 2;
        for (int k = 0; k < across.width; ++k)
          beside += across.values(k, i) *
                    ConstFour(&covariance.dense(down.first[i], across.first[i] + k));
      }
      if (level)
        beside += 2 * level_value * ConstFour(&covariance.with_levels(down.first[i], own_level));
      sum += beside.cwiseProduct(down.values.col(i));
    }
    total[i] = std::abs(sum.sum() + (level ? level_value * covariance.of_levels[own_level] : 0));
  }
  return total;
}

ModelMatrix::ModelMatrix(const Layout& layout, const MatrixView& x, std::optional<TermQuery> query)
    : layout_(layout), x_(x), query_(query), terms_(layout.terms), segments_(query ? 0 : 1) {
  if (query) terms_ = terms_.subspan(query->term, 1);
  for (const TermBasis& basis : terms_) segments_ += basis.segments();
}

void ModelMatrix::visit_range(Index begin, Index end,
                              const std::function<void(const Chunk&)>& visit,
                              Workers& workers) const {
  Chunk chunk{.segments = std::vector<Segment>(segments_), .level = {}};
  if (!query_) {
    chunk.segments[0].width = 1;
    chunk.segments[0].values.colwise() = Eigen::Vector4d::UnitX();
  }
  for (chunk.begin = begin; chunk.begin < end; chunk.begin += kChunkRows) {
    workers.checkpoint();
    chunk.count = std::min<Index>(kChunkRows, end - chunk.begin);
    Segment* next = chunk.segments.data() + (query_ ? 0 : 1);
    for (const TermBasis& basis : terms_) {
      if (basis.is_eliminated && !chunk.level) chunk.level.emplace();
      const std::span into = basis.is_eliminated ? std::span<Segment>(&*chunk.level, 1)
                                                 : std::span<Segment>(next, basis.segments());
      basis.fill(x_, chunk.begin, chunk.count, query_.value_or(TermQuery{}), into);
      next += basis.segments();
    }
    visit(chunk);
  }
}

void ModelMatrix::for_chunks(const std::function<void(const Chunk&)>& visit,
                             Workers& workers) const {
  workers.for_ranges(x_.rows(), kRowGrain, 5 * static_cast<double>(segments_ + 1),
                     [&](Index begin, Index end) { visit_range(begin, end, visit, workers); });
}

Eigen::ArrayXd ModelMatrix::times(const Eigen::VectorXd& coefficients, Workers& workers) const {
  Eigen::ArrayXd total(x_.rows());
  for_chunks(
      [&](const Chunk& chunk) {
        total.segment(chunk.begin, chunk.count) = chunk.times(coefficients);
      },
      workers);
  return total;
}

NormalEquations ModelMatrix::accumulate(const Work& work, bool with_products,
                                        Workers& workers) const {
  // Each part has sums of its own, which should cost less than its rows do.
  constexpr Index kMostParts = 16;
  constexpr Index kFewestRowsInPart = 4096;
  constexpr Index kMostElements = Index{1} << 25;
  const Index dense = with_products ? layout_.dense : 0;
  const Index levels = with_products ? layout_.levels : 0;
  const Index elements = dense * (dense + levels) + layout_.size();
  const Index count = std::clamp<Index>(
      std::min({x_.rows() / kFewestRowsInPart, x_.rows() * segments_ * segments_ / (2 * elements),
                kMostElements / elements}),
      1, kMostParts);
  std::vector<NormalEquations> parts(count);
  const Index rows = x_.rows() / count;
  workers.for_each(count, static_cast<double>(rows * segments_ * (segments_ + 3)), [&](Index part) {
    NormalEquations& sums = parts[part];
    sums = {Eigen::MatrixXd::Zero(dense, dense), Eigen::MatrixXd::Zero(dense, levels),
            Eigen::VectorXd::Zero(levels), Eigen::VectorXd::Zero(layout_.size())};
    visit_range(
        part * x_.rows() / count, (part + 1) * x_.rows() / count,
        [&](const Chunk& chunk) { add_chunk(chunk, work(chunk), with_products, sums); }, workers);
  });
  NormalEquations total = std::move(parts[0]);
  for (const NormalEquations& part : std::span(parts).subspan(1)) {
    total.gram += part.gram;
    total.by_level += part.by_level;
    total.level_weights += part.level_weights;
    total.score += part.score;
    total.deviance += part.deviance;
  }
  total.gram = Eigen::MatrixXd(total.gram.selfadjointView<Eigen::Lower>());
  return total;
}

}  // namespace planish::detail
