#include <algorithm>

#include "knots/knots.hpp"

namespace hopfloom {
namespace {

using Wide = std::array<int64_t, 3>;

Wide cross(Site a, Site b) {
    return {int64_t{a[1]} * b[2] - int64_t{a[2]} * b[1], int64_t{a[2]} * b[0] - int64_t{a[0]} * b[2],
            int64_t{a[0]} * b[1] - int64_t{a[1]} * b[0]};
}

// Lattice paths are degenerate along every simple direction, so the view is along (ε², ε, 1).
bool faces_viewer(Wide normal) { return (normal[2] ? normal[2] : normal[1] ? normal[1] : normal[0]) > 0; }

struct Edge {
    int64_t cell;
    Site from, to;
    int polygon;
};

// The sign of the crossing of two edges in the view, or 0.
int crossing(const Edge& first, const Edge& second) {
    const Site a = first.from, b = first.to, c = second.from, d = second.to, u = b - a, w = d - c, gap = a - c;
    if (faces_viewer(cross(u, c - a)) == faces_viewer(cross(u, d - a))) return 0;
    if (faces_viewer(cross(w, gap)) == faces_viewer(cross(w, b - c))) return 0;
    const Wide normal = cross(u, w);
    const int64_t volume = normal[0] * gap[0] + normal[1] * gap[1] + normal[2] * gap[2];
    return (volume > 0) - (volume < 0);
}

}  // namespace

std::vector<int> linking(const std::vector<std::vector<Site>>& polygons) {
    require(polygons.size() <= max_curves, "too many curves");
    const int count = int(polygons.size());
    std::vector<Edge> edges;
    for (int p = 0; p < count; ++p)
        for (size_t i = 0; i < polygons[p].size(); ++i) {
            for (const int c : polygons[p][i]) require(c >= 0 && c <= max_coordinate, "a point is out of range");
            edges.push_back({0, polygons[p][i], polygons[p][(i + 1) % polygons[p].size()], p});
        }

    // With cells as wide as the longest edge, only edges that start in neighbouring cells can cross.
    int width = 1;
    for (const Edge& e : edges) width = std::max({width, std::abs(e.to[0] - e.from[0]), std::abs(e.to[1] - e.from[1])});
    constexpr int64_t next_row = 2 * max_coordinate;
    for (Edge& e : edges)
        e.cell = std::min(e.from[1], e.to[1]) / width * next_row + std::min(e.from[0], e.to[0]) / width;
    std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.cell < b.cell; });

    std::vector<int> matrix(size_t(count) * count);
    auto above = edges.begin();
    for (auto edge = edges.begin(); edge != edges.end(); ++edge) {
        const auto meet = [&](auto other, int64_t last_cell) {
            for (; other != edges.end() && other->cell <= last_cell; ++other) {
                const int sign = other->polygon == edge->polygon ? 0 : crossing(*edge, *other);
                if (!sign) continue;
                matrix[size_t(edge->polygon) * count + other->polygon] += sign;
                matrix[size_t(other->polygon) * count + edge->polygon] += sign;
            }
        };
        meet(edge + 1, edge->cell + 1);
        while (above != edges.end() && above->cell < edge->cell + next_row - 1) ++above;
        meet(above, edge->cell + next_row + 1);
    }
    for (int& crossings : matrix) crossings /= 2;
    return matrix;
}

}  // namespace hopfloom
