// The points are hashed by the cell of space that they lie in, so a query looks at eight cells at most.
#include <utility>

#include "stories/stories.hpp"

namespace hopfloom {

Nearest nearest_points(const Curve& points, const Curve& queries, double reach, std::optional<Point> period) {
    using Cell = std::array<int64_t, 3>;
    const auto in_range = [](double x) { return std::abs(x) <= max_coordinate; };
    require(reach >= 0 && in_range(reach), "the reach is out of range");
    for (const Curve* curve : {&points, &queries})
        for (const Point& point : *curve) require(std::ranges::all_of(point, in_range), "a point is out of range");

    Point side;
    Cell cells{};  // along each axis, where space wraps round
    for (int k = 0; k < 3; ++k) {
        side[k] = std::max(2 * reach, 1.0);
        if (!period) continue;
        require((*period)[k] >= 1 && in_range((*period)[k]), "the period is out of range");
        cells[k] = std::max<int64_t>(1, int64_t((*period)[k] / side[k]));
        side[k] = std::max(side[k], (*period)[k] / double(cells[k]));
    }
    const auto cell_of = [&](Point p, double shift) {
        Cell cell;
        for (int k = 0; k < 3; ++k) cell[k] = int64_t(std::floor((p[k] + shift) / side[k]));
        return cell;
    };
    std::vector<int> first(std::bit_ceil(2 * points.size()), -1), next(points.size());
    const auto bucket = [&](Cell cell) -> int& {
        uint64_t hash = 0;
        for (int k = 0; k < 3; ++k)
            hash =
                (hash + uint64_t(period ? (cell[k] % cells[k] + cells[k]) % cells[k] : cell[k])) * 0x9e3779b97f4a7c15;
        return first[(hash >> 32) & (first.size() - 1)];
    };
    for (int i = 0; i < int(points.size()); ++i) next[i] = std::exchange(bucket(cell_of(points[i], 0)), i);

    Nearest nearest;
    for (const Point& query : queries) {
        std::pair best{reach * reach, -1};
        const auto consider = [&](int i) {
            Point gap = points[i] - query;
            for (int k = 0; period && k < 3; ++k) gap[k] = std::min(std::abs(gap[k]), (*period)[k] - std::abs(gap[k]));
            best = std::min(best, {dot(gap, gap), i});
        };
        const Cell low = cell_of(query, -reach), high = cell_of(query, reach);
        for (int64_t x = low[0]; x <= high[0]; ++x)
            for (int64_t y = low[1]; y <= high[1]; ++y)
                for (int64_t z = low[2]; z <= high[2]; ++z)
                    for (int i = bucket({x, y, z}); i >= 0; i = next[i]) consider(i);
        nearest.distances.push_back(std::sqrt(best.first));
        nearest.numbers.push_back(best.second);
    }
    return nearest;
}

}  // namespace hopfloom
