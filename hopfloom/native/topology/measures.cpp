#include <numbers>

#include "topology/topology.hpp"

namespace hopfloom {
namespace {

// Calls visit(i, j, approach) for the edges that count for the clearance and may be within `reach`, which may shrink.
template <class Visit>
void visit_near_edges(const Rings<Point>& rings, const double& reach, bool open, const Visit& visit) {
    require(reach >= 0 && reach <= max_coordinate, "the bound is out of range");
    const int count = rings.size();
    std::vector<double> turned(count + 1);  // at all the vertices before this one
    for (int v = 0; v < count; ++v) {
        const Point in = rings.at[v] - rings.at[rings.previous[v]], out = rings.at[rings.next[v]] - rings.at[v];
        turned[v + 1] = turned[v] + std::atan2(length(cross(in, out)), dot(in, out));
    }

    EdgeTree tree(rings);
    for (size_t k = 1; open && k < rings.starts.size(); ++k) tree.set(rings.starts[k] - 1, Box{});
    const auto may_count = [&](int a, int b) {
        if (!tree.box(a).near(tree.box(b), reach)) return false;
        const int a_first = tree.first_edge(a), a_last = std::min(a_first + tree.span(a), count) - 1;
        const int b_first = tree.first_edge(b), b_last = std::min(b_first + tree.span(b), count) - 1;
        const int ring = rings.ring[a_first];
        if (ring != rings.ring[b_last]) return true;
        const double whole = turned[rings.starts[ring + 1]] - turned[rings.starts[ring]];
        const double most = turned[b_last + 1] - turned[a_first + 1], fewest = turned[b_first + 1] - turned[a_last + 1];
        return (open ? most : std::min(most, whole - fewest)) >= std::numbers::pi - 1e-9;
    };
    tree.pairs(may_count, [&](int i, int j) {
        const Point a = rings.at[i], b = rings.at[rings.next[i]], c = rings.at[j], d = rings.at[rings.next[j]];
        visit(i, j, approach(a, b, c, d));
    });
}

}  // namespace

double clearance(const std::vector<Curve>& curves, double at_most, bool open) {
    const auto lower = [&](int, int, const Approach& near) { at_most = std::min(at_most, length(near.gap)); };
    visit_near_edges(Rings<Point>(curves), at_most, open, lower);
    return at_most;
}

bool rounds_safely(const std::vector<Curve>& curves, double reach, bool open) {
    constexpr double noise = 1e-3;  // edges that are nearer than this were meant to meet
    const Rings<Point> rings(curves);
    const auto rounded = [](Point p) { return Point{std::rint(p[0]), std::rint(p[1]), std::rint(p[2])}; };
    bool safe = true;
    visit_near_edges(rings, reach, open, [&](int i, int j, const Approach& near) {
        if (length(near.gap) >= reach) return;
        const Point a = rings.at[i], b = rings.at[rings.next[i]], c = rings.at[j], d = rings.at[rings.next[j]];
        // They cross cleanly if every end is far from the other edge. Then only the side that they pass on matters.
        const double sine = length(cross(b - a, d - c)) / (length(b - a) * length(d - c));
        const double to_an_end = std::min(std::min(near.s, 1 - near.s) * length(b - a),
                                          std::min(near.t, 1 - near.t) * length(d - c));
        const Point gap = approach(rounded(a), rounded(b), rounded(c), rounded(d)).gap;
        safe &= sine > 0.01 && sine * to_an_end > 100 * reach && length(near.gap) > noise &&
                dot(gap, near.gap) > noise * length(near.gap);
    });
    return safe;
}

double writhe(const Curve& curve, bool open) {
    const size_t count = curve.size();
    const auto half_solid_angle = [](Point a, Point b, Point c) {
        const double la = length(a), lb = length(b), lc = length(c), volume = dot(a, cross(b, c));
        const double base = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb;
        return std::atan2(volume, base);
    };
    double sum = 0;
    for (size_t i = 0; i < count; ++i)
        for (size_t j = i + 2; j < count - (open || i == 0); ++j) {
            const Point a = curve[i], b = curve[i + 1], c = curve[j], d = curve[(j + 1) % count];
            sum += half_solid_angle(c - a, d - a, d - b) + half_solid_angle(c - a, d - b, c - b);
        }
    return -sum / std::numbers::pi;
}

}  // namespace hopfloom
