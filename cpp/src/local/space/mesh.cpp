#include "local/space/mesh.hpp"

namespace planish::detail {
namespace {

/// The weights of the cubic through 0, 1, 2 and 3.
std::array<double, 4> lagrange(double t) {
  return {-(t - 1) * (t - 2) * (t - 3) / 6, t * (t - 2) * (t - 3) / 2, -t * (t - 1) * (t - 3) / 2,
          t * (t - 1) * (t - 2) / 6};
}

}  // namespace

auto Mesh::turned(const double* point) const -> Corner {
  Corner place{};
  for (Index axis = 0; axis < dimension_; ++axis) {
    for (Index j = 0; j < dimension_; ++j) place[axis] += axes_(j, axis) * point[j];
  }
  return place;
}

void Mesh::blend_in(const Cell& cell, const Corner& point, const MatrixView& at_vertices,
                    double* out) const {
  std::array<double, 256> weights;
  weights[0] = 1;
  for (Index j = 0, size = 1; j < dimension_; ++j, size *= kNodes) {
    const double side = cell.high[j] - cell.low[j];
    const auto along = lagrange(side > 0 ? (kNodes - 1) * (point[j] - cell.low[j]) / side : 0);
    for (Index k = kNodes - 1; k >= 0; --k) {
      for (Index i = 0; i < size; ++i) weights[k * size + i] = along[k] * weights[i];
    }
  }
  for (Index row = 0; row < at_vertices.rows(); ++row) {
    double total = 0;
    for (Index vertex = 0; vertex < per_cell_; ++vertex)
      total += weights[vertex] * at_vertices(row, cell.vertices[vertex]);
    out[row] = total;
  }
}

bool Mesh::blend(const double* query, const MatrixView& at_vertices, double* out) const {
  const Corner point = turned(query);
  const Cell* cell = cells_.data();
  while (cell->left != 0) cell = &cells_[cell->left + (point[cell->axis] < cell->cut ? 0 : 1)];
  if (cell->vertices.empty()) return false;
  for (Index j = 0; j < dimension_; ++j) {
    const double slack = kSlack * (cell->high[j] - cell->low[j]);
    if (point[j] < cell->low[j] - slack || point[j] > cell->high[j] + slack) return false;
  }
  blend_in(*cell, point, at_vertices, out);
  return true;
}

}  // namespace planish::detail
