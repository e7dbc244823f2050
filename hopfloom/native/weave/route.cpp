#include <algorithm>
#include <cmath>
#include <limits>

#include "weave/weave.hpp"

namespace hopfloom {
namespace {

constexpr double route_reach = 2.4;  // how far a path may stray from its curve
constexpr float longest_step = 6;    // in points of the curve, so that no path cuts across where a curve passes itself
constexpr float unreachable = std::numeric_limits<float>::infinity();
constexpr float step_cost = 0.5f;      // against detours that hug the curve
constexpr float trespass_cost = 6.0f;  // for a site that is nearer to another curve
constexpr int laps = 3;                // the cheapest path forgets its start within one, and then repeats

struct Candidate {
    NodeId node;
    float distance2;
    float along;  // the nearest place on the curve, counted in its points
};

// Finds the sites within reach of a curve, in order along it. `slots` is all -1, and is left so.
std::vector<Candidate> candidates_of(const Grid& grid, const Curve& curve, std::vector<int>& slots) {
    const int count = int(curve.size());
    const auto tangent_at = [&](int i) {
        const Point &a = curve[(i + count - 1) % count], &b = curve[(i + 1) % count];
        return Point{(b[0] - a[0]) / 2, (b[1] - a[1]) / 2, (b[2] - a[2]) / 2};
    };
    std::vector<Candidate> found;
    for (int i = 0; i < count; ++i) {
        const Point &at = curve[i], tangent = tangent_at(i);
        const double spacing = std::max(1e-6, std::hypot(tangent[0], tangent[1], tangent[2]));
        Site low, high;
        for (int k = 0; k < 3; ++k) {
            low[k] = std::max(0, int(std::ceil(at[k] - route_reach)));
            high[k] = std::min(grid.size[k] - 1, int(std::floor(at[k] + route_reach)));
        }
        for (int z = low[2]; z <= high[2]; ++z)
            for (int y = low[1]; y <= high[1]; ++y)
                for (int x = low[0] + ((low[0] + y + z) & 1); x <= high[0]; x += 2) {
                    const double dx = x - at[0], dy = y - at[1], dz = z - at[2];
                    const float distance2 = float(dx * dx + dy * dy + dz * dz);
                    if (distance2 > route_reach * route_reach) continue;
                    const NodeId node = grid.node({x, y, z});
                    if (slots[node] < 0) {
                        slots[node] = int(found.size());
                        found.push_back({node, unreachable, 0});
                    }
                    Candidate& site = found[slots[node]];
                    if (distance2 >= site.distance2) continue;
                    const double ahead = (dx * tangent[0] + dy * tangent[1] + dz * tangent[2]) / (spacing * spacing);
                    site.distance2 = distance2;
                    site.along = float(i + std::clamp(ahead, -0.5, 0.5));
                }
    }
    for (const Candidate& site : found) slots[site.node] = -1;
    std::stable_sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.along < b.along; });
    return found;
}

// The cheapest closed path forwards through the sites, over states of (site, the port that led to it).
Path cheapest_cycle(const Grid& grid, const std::vector<Candidate>& sites, const std::vector<float>& costs, float lap,
                    std::vector<int>& slots) {
    constexpr int degree = Fcc12::degree;
    const int count = int(sites.size());
    std::array<std::vector<int>, degree> gentle;  // the ports that turn by at most 60 degrees
    for (int p = 0; p < degree; ++p)
        for (int q = 0; q < degree; ++q) {
            const Site a = grid.ports[p], b = grid.ports[q];
            if (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] > 0) gentle[p].push_back(q);
        }

    std::vector<int> back(size_t(count) * degree);  // how many sites earlier a state's step began, or 0
    for (int i = 0; i < count; ++i) slots[sites[i].node] = i;
    int longest = 0;
    for (int i = 0; i < count; ++i) {
        const Site here = grid.site(sites[i].node);
        for (int p = 0; p < degree; ++p) {
            const Site before = here - grid.ports[p];
            const int from = grid.contains(before) ? slots[grid.node(before)] : -1;
            const bool follows = from >= 0 && sites[i].along - sites[from].along + (from > i) * lap <= longest_step;
            const int gap = follows ? (i - from + count) % count : 0;
            longest = std::max(longest, back[size_t(i) * degree + p] = 2 * gap < count ? gap : 0);
        }
    }
    for (const Candidate& site : sites) slots[site.node] = -1;

    const int64_t end = int64_t{laps} * count;
    std::vector<float> best(end * degree, unreachable);
    std::vector<uint8_t> came_by(best.size());
    for (int64_t i = 0; i < end; ++i) {
        const size_t site = i % count;
        for (int p = 0; p < degree; ++p) {
            const int gap = back[site * degree + p];
            if (!gap) continue;
            float least = gap > i ? 0 : unreachable;
            if (gap <= i)
                for (const int q : gentle[p])
                    if (const float cost = best[(i - gap) * degree + q]; cost < least)
                        least = cost, came_by[i * degree + p] = uint8_t(q);
            best[i * degree + p] = least + costs[site];
        }
    }

    if (!longest) return {};
    int64_t state = std::min_element(best.end() - int64_t{longest} * degree, best.end()) - best.begin();
    if (best[state] == unreachable) return {};
    std::vector<int64_t> trail;  // backwards, until it holds one state twice, a lap apart
    for (size_t lap_start = 0; state >= 0;) {
        trail.push_back(state);
        const int64_t twin = state + int64_t{count} * degree;
        while (trail[lap_start] > twin) ++lap_start;
        if (trail[lap_start] == twin) {
            Path path;
            for (size_t k = trail.size() - 1; k > lap_start; --k) {
                path.nodes.push_back(sites[trail[k] / degree % count].node);
                path.spins.push_back(uint8_t(trail[k - 1] % degree + 1));
            }
            return path;
        }
        state = (state / degree - back[state % (int64_t{count} * degree)]) * degree + came_by[state];
    }
    return {};
}

}  // namespace

std::vector<Path> route(const Grid& grid, const std::vector<Curve>& curves, std::span<const NodeId> taken) {
    require(grid.dimensions == 3, "routing needs a 3D lattice");
    for (const NodeId node : taken) require(node >= 0 && node < grid.nodes(), "no such node");
    for (const auto& curve : curves)
        for (const Point& point : curve)
            for (const double coordinate : point)
                require(std::abs(coordinate) <= max_coordinate, "a point is out of range");

    std::vector<int> slots(grid.nodes(), -1);
    std::vector<float> nearest(grid.nodes(), unreachable);  // the least distance² to any curve; -1 once taken
    std::vector<std::vector<Candidate>> candidates;
    for (const auto& curve : curves) {
        candidates.push_back(candidates_of(grid, curve, slots));
        for (const Candidate& site : candidates.back())
            nearest[site.node] = std::min(nearest[site.node], site.distance2);
    }
    for (const NodeId node : taken) nearest[node] = -1;

    std::vector<Path> paths;
    for (const auto& sites : candidates) {
        std::vector<float> costs;
        for (const Candidate& site : sites) {
            const float rival = nearest[site.node];
            costs.push_back(rival < 0 ? unreachable
                                      : step_cost + site.distance2 + (rival < site.distance2) * trespass_cost);
        }
        paths.push_back(cheapest_cycle(grid, sites, costs, float(curves[paths.size()].size()), slots));
        for (const NodeId node : paths.back().nodes) nearest[node] = -1;
    }
    return paths;
}

}  // namespace hopfloom
