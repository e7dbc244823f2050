#include <algorithm>

#include "render/render.hpp"

namespace hopfloom {

Threads join_threads(const Grid& grid, std::span<const NodeId> nodes, std::span<const uint8_t> spins, int passes) {
    require(nodes.size() == spins.size() && nodes.size() <= size_t(grid.nodes()), "one spin is needed for each node");
    require(passes >= 0 && passes <= 1000, "passes out of range");
    const int count = int(nodes.size());
    Threads threads{std::vector<std::array<float, 3>>(count), std::vector<int32_t>(count, -1)};
    std::vector<int32_t> previous(count, -1);
    std::array<int, max_degree> cursors{};  // by port: the targets rise with the nodes

    for (int i = 0; i < count; ++i) {
        require(nodes[i] >= 0 && nodes[i] < grid.nodes(), "no such node");
        const Site here = grid.site(nodes[i]);
        threads.points[i] = {float(here[0]), float(here[1]), float(here[2])};
        if (!grid.is_port(spins[i])) continue;
        const Site port = grid.ports[spins[i] - 1];
        if (!grid.contains(here + port)) continue;  // a line across a periodic box would be no thread
        const NodeId target = grid.node(here + port);
        int& j = cursors[spins[i] - 1];
        while (j < count && nodes[j] < target) ++j;
        if (j == count || nodes[j] != target || !grid.is_port(spins[j])) continue;
        const Site onward = grid.ports[spins[j] - 1];
        if (port[0] * onward[0] + port[1] * onward[1] + port[2] * onward[2] < 0) continue;  // a collision
        threads.next[i] = j;
        if (previous[j] < 0 || spins[i] == spins[j]) previous[j] = i;
    }

    std::vector<int32_t> inner;  // the ends of a thread stay where they are
    for (int i = 0; i < count; ++i)
        if (previous[i] >= 0 && threads.next[i] >= 0) inner.push_back(i);
    for (auto smoothed = threads.points; passes--; smoothed.swap(threads.points))
        for (const int i : inner)
            for (int k = 0; k < 3; ++k)
                smoothed[i][k] =
                    (threads.points[previous[i]][k] + threads.points[i][k] + threads.points[threads.next[i]][k]) / 3;
    return threads;
}

}  // namespace hopfloom
