#include <numbers>

#include "topology/topology.hpp"

namespace hopfloom {

double clearance(const std::vector<Curve>& curves, double at_most, bool open) {
    require(at_most >= 0 && at_most <= max_coordinate, "the bound is out of range");
    const Rings<Point> rings(curves);
    const int count = rings.size();
    std::vector<double> turned(count + 1);  // at all the vertices before this one
    for (int v = 0; v < count; ++v) {
        const Point in = rings.at[v] - rings.at[rings.previous[v]], out = rings.at[rings.next[v]] - rings.at[v];
        turned[v + 1] = turned[v] + std::atan2(length(cross(in, out)), dot(in, out));
    }

    double least = at_most;
    EdgeTree tree(rings);
    for (size_t k = 1; open && k < rings.starts.size(); ++k) tree.set(rings.starts[k] - 1, Box{});
    const auto may_count = [&](int a, int b) {
        if (!tree.box(a).near(tree.box(b), least)) return false;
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
        least = std::min(least, length(approach(a, b, c, d).gap));
    });
    return least;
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
