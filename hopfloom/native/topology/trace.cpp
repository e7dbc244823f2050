#include <algorithm>
#include <utility>

#include "topology/topology.hpp"

namespace hopfloom {

// Each aimed node points at one neighbour, so cycles share no node, and a node needs to be walked only once.
std::vector<std::vector<NodeId>> trace(const Grid& grid, std::vector<uint8_t> spins, std::span<const NodeId> occupied) {
    require(spins.size() == size_t(grid.nodes()), "one spin is needed for each node");
    const auto holds_quanta = [&](NodeId node) { return std::binary_search(occupied.begin(), occupied.end(), node); };
    std::vector<std::vector<NodeId>> cycles;
    std::vector<NodeId> walk;
    for (NodeId node : occupied) {
        require(node >= 0 && node < grid.nodes(), "no such node");
        for (walk.clear(); node != no_node && grid.is_port(spins[node]);) {
            walk.push_back(node);
            node = grid.neighbor(node, std::exchange(spins[node], 0) - 1);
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
