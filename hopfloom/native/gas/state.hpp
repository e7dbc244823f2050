// The registers of every site, and the functions that read, write and snapshot them.
#pragma once

#include <optional>
#include <span>

#include "gas/layout.hpp"

namespace hopfloom::gas {

using Totals = std::array<int64_t, plane_count>;
using Selection = std::optional<std::vector<NodeId>>;  // some sites, or all of them in order

// The blocks that are not empty.
struct Snapshot {
    Site size;
    int lanes;
    std::vector<uint32_t> tiles;
    std::vector<Blocks> held;
    std::vector<uint8_t> values;
    Totals totals;
    int64_t bytes() const {
        return int64_t(sizeof *this + 4 * tiles.capacity() + 2 * held.capacity() + values.capacity());
    }
};

class State {
  public:
    State(const Grid& grid, int lanes);

    size_t count(const Selection& sites) const { return sites ? sites->size() : layout.grid.nodes(); }

    // `values` has a row for each plane. A write checks everything before it changes anything.
    void read(std::span<const int> planes, const Selection& sites, uint8_t* values) const;
    void write(std::span<const int> planes, const Selection& sites, std::span<const uint8_t> values);

    // A weighted sum of the planes, for each row of `weights`.
    void combine(std::span<const int8_t> weights, const Selection& sites, int32_t* sums) const;

    // About `most` of the packets on the planes with a weight, each as often as it has quanta: its node, its plane,
    // and a random number that it keeps while it flies straight.
    std::vector<std::array<int32_t, 3>> sample(std::span<const int8_t> weights, int64_t tick, int most) const;

    Snapshot snapshot() const;
    void restore(const Snapshot& snapshot);

    // With its registers and marks filled in.
    LayerJob job(int layer);

    const Layout layout;
    Totals totals{};              // of the planes that the ledger counts
    std::vector<uint8_t> edited;  // by layer: whether it has changed since it was last surveyed

  private:
    uint8_t* at(int b, size_t tile) const { return starts_[b] + tile * planes_in(b) * layout.lanes; }
    void check(std::span<const int> planes, const Selection& sites) const;

    // Calls `visit(tile, lane, length, index)` for runs of the selection that lie side by side in one tile.
    template <class Visit>
    void for_each_run(const Selection& sites, Visit visit) const;

    std::vector<Blocks> held_;
    ZeroPages memory_;
    std::array<uint8_t*, block::count> starts_;
};

}  // namespace hopfloom::gas
