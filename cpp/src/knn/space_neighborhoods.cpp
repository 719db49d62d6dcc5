#include "knn/space_neighborhoods.hpp"

#include "neighbors/nearest_search.hpp"

namespace planish::detail {

double SpaceNeighborhoods::coordinates_scanned(double rows) const {
  const auto dimension = static_cast<double>(data_.tree.dimension());
  const auto sites = static_cast<double>(data_.tree.sites());
  return std::min(sites, (rows + 16) * std::exp2(dimension)) * dimension;
}

double SpaceNeighborhoods::nanoseconds(const Depth& depth) const {
  const auto rows = static_cast<double>(depth.rows);
  return 0.1 * coordinates_scanned(rows) + 25 * rows;
}

/// Thirty coordinates count as a step. Here the neighbours must be sorted too, at about eight each.
double SpaceNeighborhoods::steps_to_rank(double k) const {
  return (coordinates_scanned(k) + 250 * k) / 30;
}

/// Long tasks, because the first group of each has no radius to start from.
Index SpaceNeighborhoods::grain(const Depth& depth) const {
  return static_cast<Index>(std::clamp(1e7 / nanoseconds(depth), 1.0, 512.0));
}

void SpaceNeighborhoods::visit_points(const PointTree& points, std::span<const Index> sites,
                                      const Depth& depth, const SiteVisit& visit) const {
  NearestSearch search(data_.tree, data_.scaling, depth.rows, depth.flat_ranks < depth.rows);
  std::vector<Shell> shells;
  for (Index first = 0; first < std::ssize(sites); first += NearestSearch::kGroup) {
    const Index count = std::min(NearestSearch::kGroup, std::ssize(sites) - first);
    search.search(points, sites.subspan(first, count));
    for (Index query = 0; query < count; ++query) {
      const Candidates& found = search.found(query);
      const double y_origin = data_.response.sites.y[found.site(0)];
      shells.clear();
      if (found.is_sorted()) {
        const double size = data_.scaling.size_of(search.point(query));
        double shell_edge = -1;
        for (Index i = 0; i < found.size(); ++i) {
          const double distance = std::sqrt(found.squared_distance(i));
          if (distance <= shell_edge) {
            shells.back() += shell_of_(found.site(i), y_origin);
          } else {
            shells.push_back(shell_of_(found.site(i), y_origin));
            shell_edge = distance + data_.scaling.tolerance(size, distance);
          }
        }
      } else {
        Shell flat{};
        for (Index i = 0; i < found.size(); ++i) flat += shell_of_(found.site(i), y_origin);
        shells.push_back(flat);
      }
      visit(sites[first + query], {shells, y_origin});
    }
  }
}

void SpaceNeighborhoods::at_queries(const Queries& queries, const Depth& depth,
                                    const QueryVisit& visit, const Outputs& outputs,
                                    Workers& workers) const {
  const SpaceQueries sorted(queries, *data_.design, workers);
  const PointTree& points = sorted.points();
  workers.for_ranges(points.sites(), grain(depth), nanoseconds(depth), [&](Index begin, Index end) {
    visit_points(points, consecutive(begin, end), depth,
                 [&](Index site, const Neighborhood& found) {
                   store_output(points, site, visit(found), outputs);
                 });
  });
}

}  // namespace planish::detail
