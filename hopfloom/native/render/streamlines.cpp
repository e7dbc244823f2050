#include "render/render.hpp"

namespace hopfloom {

Streamlines join_streamlines(const Grid& grid, std::span<const NodeId> nodes, std::span<const uint8_t> spins,
                             std::span<const uint8_t> on_strand) {
    require(nodes.size() == spins.size() && nodes.size() == on_strand.size() && nodes.size() <= size_t(grid.nodes()),
            "one spin and one flag are needed for each node");
    const int count = int(nodes.size());
    std::vector<int32_t> next(count, -1), previous(count, -1);
    std::array<int, max_degree> cursors{};  // by port: the targets rise with the nodes

    for (int i = 0; i < count; ++i) {
        require(nodes[i] >= 0 && nodes[i] < grid.nodes(), "no such node");
        if (!grid.is_port(spins[i])) continue;
        const Site port = grid.ports[spins[i] - 1], there = grid.site(nodes[i]) + port;
        if (!grid.contains(there)) continue;  // a line across a periodic box would be no streamline
        const NodeId target = grid.node(there);
        int& j = cursors[spins[i] - 1];
        while (j < count && nodes[j] < target) ++j;
        if (j == count || nodes[j] != target || !grid.is_port(spins[j]) || on_strand[i] != on_strand[j]) continue;
        const Site onward = grid.ports[spins[j] - 1];
        const bool collides = port[0] * onward[0] + port[1] * onward[1] + port[2] * onward[2] < 0;
        if (on_strand[i] || (!collides && (previous[j] < 0 || spins[i] == spins[j]))) previous[j] = i;
    }
    for (int j = 0; j < count; ++j)
        if (previous[j] >= 0) next[previous[j]] = j;

    Streamlines lines;
    std::vector<bool> taken(count);
    for (const bool cycles : {false, true})
        for (int start = 0; start < count; ++start) {
            if (taken[start] || (previous[start] >= 0) != cycles) continue;
            const size_t before = lines.order.size();
            for (int i = start; i >= 0 && !taken[i]; i = next[i]) taken[i] = true, lines.order.push_back(i);
            lines.counts.push_back(int32_t(lines.order.size() - before));
            lines.closed.push_back(cycles && lines.counts.back() >= 3);
        }
    return lines;
}

}  // namespace hopfloom
