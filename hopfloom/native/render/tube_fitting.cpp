#include "render/tubes.hpp"

namespace hopfloom {
namespace {

constexpr int most_rounds = 30;        // of holding back the points that would pass through an edge
constexpr double share_of_gap = 0.42;  // that each of two neighbouring tubes may fill
constexpr double taper = 0.06;         // the most that a radius changes, for each unit of length
constexpr double doubling_back = 2.2;  // a path nears itself where the way along it is this much longer than across

Curve averaged(const Paths& paths, Curve points, int passes) {
    for (Curve smoothed = points; passes--; smoothed.swap(points))
        for (int i = 0; i < paths.size(); ++i)
            if (paths.previous[i] != i && paths.next[i] != i)
                smoothed[i] = (1. / 3) * (points[paths.previous[i]] + points[i] + points[paths.next[i]]);
    return points;
}

// Averaging also shrinks bends, until a small knot looks like a ring. Adding back what a second round takes away
// restores the wide ones, and a leash to the barely smoothed path keeps the tight ones.
Curve wanted_places(const Paths& paths, int passes, double leash) {
    Curve near = averaged(paths, paths.at, std::min(passes, 6));
    const Curve once = averaged(paths, near, passes), twice = averaged(paths, once, passes);
    for (int i = 0; i < paths.size(); ++i) {
        const Point pull = 2 * once[i] - twice[i] - near[i];
        near[i] = near[i] + 1 / std::sqrt(1 + dot(pull, pull) / (leash * leash)) * pull;
    }
    return near;
}

// Two edges that one direction separates both before and after a straight move are apart all the way.
bool stay_apart(const Curve& from, const Curve& to, std::array<int, 4> ends, double margin) {
    const auto [a, b, c, d] = ends;
    const auto separation = [&](const Curve& at, Point way) {
        return std::min(dot(at[a], way), dot(at[b], way)) - std::max(dot(at[c], way), dot(at[d], way));
    };
    const Point middles = to[a] + to[b] - to[c] - to[d];
    if (separation(from, middles) > 0 && separation(to, middles) > margin * length(middles)) return true;

    const Point before = approach(from[a], from[b], from[c], from[d]).gap,
                after = approach(to[a], to[b], to[c], to[d]).gap;
    if (length(before) == 0) return true;  // they touched to begin with
    if (length(after) < std::min(margin, 0.5 * length(before))) return false;
    const Point between = (1 / length(before)) * before + (1 / length(after)) * after;
    return std::ranges::any_of(std::array{between, before, after},
                               [&](Point way) { return separation(from, way) > 0 && separation(to, way) > 0; });
}

}  // namespace

Paths::Paths(const std::vector<Curve>& curves, const std::vector<uint8_t>& closed_paths)
    : Rings(curves), closed(closed_paths), along(size()), lengths(curves.size()) {
    require(closed.size() == curves.size(), "each path is open or closed");
    for (size_t k = 0; k < curves.size(); ++k) {
        const int first = starts[k], last = starts[k + 1] - 1;
        require(last - first >= (closed[k] ? 2 : 0), "a path has too few points");
        if (!closed[k]) previous[first] = first, next[last] = last;
        for (int i = first; i <= last; ++i) along[i] = lengths[k], lengths[k] += length(at[next[i]] - at[i]);
    }
}

double Paths::arc_between(int i, double along_i, int j, double along_j) const {
    if (ring[i] != ring[j]) return infinity;
    const double arc = std::abs(along_i - along_j);
    return closed[ring[i]] ? std::min(arc, lengths[ring[i]] - arc) : arc;
}

Curve smooth_paths(const Paths& paths, int passes, double leash) {
    require(passes >= 0 && passes <= 1000 && leash > 0, "the passes or the leash are out of range");
    if (!paths.size()) return {};
    const Curve& from = paths.at;
    Curve to = wanted_places(paths, passes, leash);
    double margin = 0;
    for (const double length : paths.lengths) margin += 0.5 * length / paths.size();

    EdgeTree tree(paths);
    for (int i = 0; i < paths.size(); ++i)
        tree.set(i, Box::around(from[i], from[paths.next[i]], to[i], to[paths.next[i]]));
    std::vector<std::array<int, 4>> pairs;
    tree.pairs([&](int a, int b) { return tree.box(a).near(tree.box(b), margin); },
               [&](int i, int j) {
                   const int after_i = paths.next[i], after_j = paths.next[j];
                   if (after_i != j && after_j != i) pairs.push_back({i, after_i, j, after_j});
               });

    std::vector<double> kept(paths.size(), 0);  // the share of its move that each point kept in the last round
    for (int round = 0; round < most_rounds; ++round) {
        std::vector<double> keep(paths.size(), 1);
        for (const auto& ends : pairs) {
            if (std::ranges::all_of(ends, [&](int i) { return kept[i] == 1; })) continue;
            if (stay_apart(from, to, ends, margin)) continue;
            for (const int i : ends) {
                keep[i] = round < most_rounds / 2 ? 0.7 : 0;
                for (const int beside : {paths.previous[i], paths.next[i]}) keep[beside] = std::min(keep[beside], 0.85);
            }
        }
        if (std::ranges::min(keep) == 1) return to;
        for (int i = 0; i < paths.size(); ++i)
            if (keep[i] < 1) to[i] = from[i] + keep[i] * (to[i] - from[i]);
        kept = keep;
    }
    return from;
}

std::vector<float> fit_radii(const Paths& paths, double radius) {
    require(radius > 0 && radius <= max_coordinate, "the radius is out of range");
    const int count = paths.size();
    std::vector<float> radii(count, float(radius));
    if (!count) return radii;

    EdgeTree tree(paths);
    const auto may_touch = [&](int a, int b) {
        if (!tree.box(a).near(tree.box(b), radius / share_of_gap)) return false;
        const int first = tree.first_edge(a), last = std::min(tree.first_edge(b) + tree.span(b), count) - 1;
        if (paths.ring[first] != paths.ring[last]) return true;
        const double arc = paths.along[last] + length(paths.at[paths.next[last]] - paths.at[last]) - paths.along[first];
        return tree.box(a).near(tree.box(b), arc / doubling_back);
    };
    tree.pairs(may_touch, [&](int i, int j) {
        const Point a = paths.at[i], b = paths.at[paths.next[i]], c = paths.at[j], d = paths.at[paths.next[j]];
        const auto [s, t, gap] = approach(a, b, c, d);
        const double arc =
            paths.arc_between(i, paths.along[i] + s * length(b - a), j, paths.along[j] + t * length(d - c));
        if (paths.next[i] == j || paths.next[j] == i || arc <= doubling_back * length(gap) + 1e-6 * radius) return;
        for (const int end : {i, paths.next[i], j, paths.next[j]})
            radii[end] = std::min(radii[end], float(share_of_gap * length(gap)));
    });

    const auto limit = [&](int i, int by) {
        radii[i] = std::min(radii[i], radii[by] + float(taper * length(paths.at[i] - paths.at[by])));
    };
    for (int lap = 0; lap < 2; ++lap) {  // the second carries a taper past the start of a closed path
        for (int i = 0; i < count; ++i) limit(i, paths.previous[i]);
        for (int i = count; i--;) limit(i, paths.next[i]);
    }
    return radii;
}

}  // namespace hopfloom
