#include <algorithm>
#include <cmath>

#include "render/render.hpp"

namespace hopfloom {

constexpr float leash = 1;

Streamlines join_streamlines(const Grid& grid, std::span<const NodeId> nodes, std::span<const uint8_t> spins,
                             int passes) {
    require(nodes.size() == spins.size() && nodes.size() <= size_t(grid.nodes()), "one spin is needed for each node");
    require(passes >= 0 && passes <= 1000, "passes out of range");
    const int count = int(nodes.size());
    Streamlines lines{std::vector<std::array<float, 3>>(count), std::vector<int32_t>(count, -1)};
    std::vector<int32_t> previous(count, -1);
    std::array<int, max_degree> cursors{};  // by port: the targets rise with the nodes

    for (int i = 0; i < count; ++i) {
        require(nodes[i] >= 0 && nodes[i] < grid.nodes(), "no such node");
        const Site here = grid.site(nodes[i]);
        lines.points[i] = {float(here[0]), float(here[1]), float(here[2])};
        if (!grid.is_port(spins[i])) continue;
        const Site port = grid.ports[spins[i] - 1];
        if (!grid.contains(here + port)) continue;  // a line across a periodic box would be no streamline
        const NodeId target = grid.node(here + port);
        int& j = cursors[spins[i] - 1];
        while (j < count && nodes[j] < target) ++j;
        if (j == count || nodes[j] != target || !grid.is_port(spins[j])) continue;
        const Site onward = grid.ports[spins[j] - 1];
        if (port[0] * onward[0] + port[1] * onward[1] + port[2] * onward[2] < 0) continue;  // a collision
        lines.next[i] = j;
        if (previous[j] < 0 || spins[i] == spins[j]) previous[j] = i;
    }

    std::vector<int32_t> inner;  // the ends of a streamline stay where they are
    for (int i = 0; i < count; ++i)
        if (previous[i] >= 0 && lines.next[i] >= 0) inner.push_back(i);
    const auto smooth = [&](auto points, int times) {
        for (auto smoothed = points; times--; smoothed.swap(points))
            for (const int i : inner)
                for (int k = 0; k < 3; ++k)
                    smoothed[i][k] = (points[previous[i]][k] + points[i][k] + points[lines.next[i]][k]) / 3;
        return points;
    };
    // Smoothing also shrinks bends, until a small knot looks like a ring. Adding back what a second round takes
    // away restores the wide ones, and a leash to the barely smoothed path keeps the tight ones.
    const auto near = smooth(lines.points, std::min(passes, 4)), once = smooth(near, passes),
               twice = smooth(once, passes);
    for (const int i : inner) {
        std::array<float, 3> pull;
        for (int k = 0; k < 3; ++k) pull[k] = 2 * once[i][k] - twice[i][k] - near[i][k];
        const float slack =
            1 / std::sqrt(1 + (pull[0] * pull[0] + pull[1] * pull[1] + pull[2] * pull[2]) / (leash * leash));
        for (int k = 0; k < 3; ++k) lines.points[i][k] = near[i][k] + slack * pull[k];
    }
    return lines;
}

}  // namespace hopfloom
