#include <algorithm>

#include "topology/topology.hpp"

namespace hopfloom {

// Each aimed node points at one neighbour, so cycles share no node, and a node needs to be walked only once.
std::vector<std::vector<NodeId>> trace(const Grid& grid, const std::function<int(Site)>& spin_at,
                                       std::span<const NodeId> occupied) {
    const auto holds_quanta = [&](NodeId node) { return std::binary_search(occupied.begin(), occupied.end(), node); };
    std::vector<bool> walked(grid.nodes());
    std::vector<std::vector<NodeId>> cycles;
    std::vector<NodeId> walk;
    for (NodeId node : occupied) {
        if (walked[node]) continue;
        walk.clear();
        for (Site site = grid.site(node); node != no_node && !walked[node];) {
            const int spin = spin_at(site);
            if (!grid.is_port(spin)) break;
            walked[node] = true;
            walk.push_back(node);
            site = site + grid.ports[spin - 1];
            if (!grid.contains(site) && grid.boundary == Boundary::periodic) site = grid.wrapped(site);
            node = grid.contains(site) ? grid.node(site) : no_node;
        }
        const auto start = std::find(walk.begin(), walk.end(), node);
        if (walk.end() - start < 3 || std::none_of(start, walk.end(), holds_quanta)) continue;
        std::rotate(start, std::min_element(start, walk.end()), walk.end());
        cycles.emplace_back(start, walk.end());
    }
    std::sort(cycles.begin(), cycles.end());
    return cycles;
}

}  // namespace hopfloom
