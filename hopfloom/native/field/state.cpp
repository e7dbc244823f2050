#include "field/state.hpp"

#include "common/zero_pages.hpp"

namespace hopfloom {
namespace {

// Where a register lies in a tile.
struct Bits {
    Words Tile::*words;
    int shift, mask;

    uint16_t get(const Tile& tile, int lane) const { return uint16_t((tile.*words).at[lane]) >> shift & mask; }

    // Returns the bits that it changed.
    int16_t set(Tile& tile, int lane, uint16_t value) const {
        int16_t& word = (tile.*words).at[lane];
        const int16_t changed = int16_t((word ^ value << shift) & mask << shift);
        word ^= changed;
        return changed;
    }
};

Bits bits_of(Register which) {
    switch (which) {
        case Register::quanta:
            return {&Tile::matter, 0, 255};
        case Register::buffer:
            return {&Tile::matter, 8, 255};
        case Register::spin:
            return {&Tile::motion, 0, 255};
        case Register::tension:
            return {&Tile::motion, 8, 255};
        default:
            return {&Tile::heat, 0, 65535};
    }
}

}  // namespace

State::State(const Grid& grid) : layout(grid), summaries(layout.layers, Summary(layout.tiles)) {
    tiles_.reserve(index(layout.layers, 0));
    prefer_huge_pages(tiles_.data(), tiles_.capacity() * sizeof(Tile));
    tiles_.assign(index(layout.layers, 0), vacuum);
}

// Nodes mostly come a row at a time, so a row is located once, and its divisions with it.
template <class Visit>
void State::locate(std::span<const NodeId> nodes, Visit visit) const {
    const uint32_t row = layout.grid.row(), rows = layout.rows, count = layout.grid.nodes();
    for (size_t k = 0; k < nodes.size();) {
        require(uint32_t(nodes[k]) < count, "no such node");
        const uint32_t line = uint32_t(nodes[k]) / row, first = line * row;
        const int layer = int(line / rows), start = layout.row_start(int(line % rows), layer);
        for (uint32_t along; k < nodes.size() && (along = nodes[k] - first) < row; ++k)
            visit(k, Place{layer, tile_of(start + along), int((start + along) % tile_nodes)});
    }
}

template <class Value>
void State::read(Register which, Value* values) const {
    const Bits bits = bits_of(which);
    std::vector<Value> unpacked(size_t(layout.tiles) * tile_nodes);
    for (int layer = 0; layer < layout.layers; ++layer) {
        for (int tile = 0; tile < layout.tiles; ++tile) {
            const Tile* __restrict from = &tiles_[index(layer, tile)];
            Value* __restrict to = &unpacked[size_t(tile) * tile_nodes];
            for (int lane = 0; lane < tile_nodes; ++lane) to[lane] = Value(bits.get(*from, lane));
        }
        for (int row = 0; row < layout.rows; ++row)
            values = std::copy_n(&unpacked[layout.row_start(row, layer)], layout.grid.row(), values);
    }
}

template <class Value>
void State::read(Register which, std::span<const NodeId> nodes, Value* values) const {
    const Bits bits = bits_of(which);
    const size_t width = layout.tiles, last = tiles_.size() - 1;
    locate(nodes, [=, tiles = tiles_.data()](size_t k, Place at) {
        const size_t tile = at.layer * width + at.tile;
        __builtin_prefetch(&(tiles[std::min(tile + 24, last)].*bits.words));  // a large box waits on memory
        values[k] = Value(bits.get(tiles[tile], at.lane));
    });
}

template void State::read(Register, uint8_t*) const;
template void State::read(Register, uint16_t*) const;
template void State::read(Register, std::span<const NodeId>, uint8_t*) const;
template void State::read(Register, std::span<const NodeId>, uint16_t*) const;

template <class Value>
void State::write(Register which, const std::span<const NodeId>* nodes, std::span<const Value> values) {
    const Bits bits = bits_of(which);
    const Grid& grid = layout.grid;
    const bool varied = values.size() != 1;
    require(!varied || values.size() == (nodes ? nodes->size() : size_t(grid.nodes())),
            "one value is needed for each node");
    if (which == Register::spin) {
        Value wrong = 0, bursts = 0;
        for (const Value value : values) wrong |= value > grid.degree() && value != burst, bursts |= value == burst;
        require(!wrong, "a value does not fit its register");
        may_burst |= bursts;
    }

    if (nodes) {
        for (const NodeId node : *nodes) require(node >= 0 && node < grid.nodes(), "no such node");
        locate(*nodes, [&](size_t k, Place at) {
            if (bits.set(tiles_[index(at.layer, at.tile)], at.lane, values[k * varied]))
                summaries[at.layer].stir(at.tile);
        });
        return;
    }
    std::vector<Value> unpacked(size_t(layout.tiles) * tile_nodes);
    for (int layer = 0; layer < layout.layers; ++layer) {
        std::ranges::fill(unpacked, bits.get(vacuum, 0));
        for (int row = 0; row < layout.rows; ++row) {
            Value* const to = &unpacked[layout.row_start(row, layer)];
            if (varied) std::copy_n(&values[(size_t(layer) * layout.rows + row) * grid.row()], grid.row(), to);
            else std::fill_n(to, grid.row(), values[0]);
        }
        for (int tile = 0; tile < layout.tiles; ++tile) {
            Tile* __restrict to = &tiles_[index(layer, tile)];
            const Value* __restrict from = &unpacked[size_t(tile) * tile_nodes];
            int16_t changed = 0;
            for (int lane = 0; lane < tile_nodes; ++lane) changed |= bits.set(*to, lane, from[lane]);
            if (changed) summaries[layer].stir(tile);
        }
    }
}

template void State::write(Register, const std::span<const NodeId>*, std::span<const uint8_t>);
template void State::write(Register, const std::span<const NodeId>*, std::span<const uint16_t>);

std::vector<NodeId> State::occupied() const {
    std::vector<NodeId> nodes;
    for (int layer = 0; layer < layout.layers; ++layer) {
        int row = 0;
        if (!summaries[layer].live_count) continue;
        summaries[layer].loaded.for_each([&](int tile) {
            const Words& matter = tiles_[index(layer, tile)].matter;
            for (int lane = 0; lane < tile_nodes; ++lane) {
                if (!matter.at[lane]) continue;
                const int place = tile * tile_nodes + lane;
                while (place >= layout.row_start(row + 1, layer)) ++row;
                nodes.push_back((layer * layout.rows + row) * layout.grid.row() + place - layout.row_start(row, layer));
            }
        });
    }
    return nodes;
}

int State::spin_at(Site site) const {
    const int place = layout.place(site[0], layout.row_of(site));
    return tiles_[index(layout.layer_of(site), tile_of(place))].motion.at[place % tile_nodes] & 255;
}

int64_t State::live_tiles() const {
    int64_t count = 0;
    for (const Summary& summary : summaries) count += summary.live_count;
    return count;
}

Snapshot State::snapshot() const {
    Snapshot snapshot{layout.grid, {}, {}, {}, 0};
    size_t planes = 1;  // `Planes` needs one to spare
    for (int layer = 0; layer < layout.layers; ++layer)
        summaries[layer].touched.for_each([&](int tile) {
            const uint16_t kept = Planes(tiles_[index(layer, tile)]).kept();
            if (kept) snapshot.places.push_back(uint32_t(index(layer, tile))), snapshot.kept.push_back(kept);
            planes += std::popcount(kept);
        });
    snapshot.places.shrink_to_fit(), snapshot.kept.shrink_to_fit();
    snapshot.bytes = int64_t(planes * sizeof(Plane) + snapshot.places.size() * (sizeof(uint32_t) + sizeof(uint16_t)));
    snapshot.planes = std::make_unique_for_overwrite<Plane[]>(planes);
    Plane* to = snapshot.planes.get();
    prefer_huge_pages(to, planes * sizeof(Plane));
    for (size_t k = 0; k < snapshot.places.size(); ++k) Planes(tiles_[snapshot.places[k]]).write(snapshot.kept[k], to);
    return snapshot;
}

void State::restore(const Snapshot& snapshot) {
    require(snapshot.grid.size == layout.grid.size && snapshot.grid.ports == layout.grid.ports,
            "the snapshot is of another box");
    const Plane* from = snapshot.planes.get();
    for (size_t layer = 0, k = 0; layer < summaries.size(); ++layer) {
        Summary& summary = summaries[layer];
        Tile* const tiles = &tiles_[index(int(layer), 0)];
        summary.touched.for_each([&](int tile) { tiles[tile] = vacuum; });
        summary.touched.clear();
        summary.census.reset();
        for (; k < snapshot.places.size() && snapshot.places[k] < index(int(layer) + 1, 0); ++k) {
            const int tile = int(snapshot.places[k] - index(int(layer), 0));
            Planes(snapshot.kept[k], from).unpack(tiles[tile]);
            summary.touched.add(tile);
        }
        summary.wake_touched();
    }
    may_burst = true;
}

void State::allow_tension(bool on) {
    if (on == !owed_.empty()) return;
    owed_ = std::vector<Words>(on ? tiles_.size() : 0);
    for (Summary& summary : summaries) summary.wake_touched();
}

LayerJob State::job(int layer, const TileSet& chosen, int64_t plane) {
    Words* owed = owed_.empty() ? nullptr : &owed_[index(layer, 0)];
    const Tile* upcoming = &tiles_[index(std::min(layer + 2, layout.layers - 1), 0)];
    return {&tiles_[index(layer, 0)],
            upcoming,
            owed,
            layout.pattern(layer).real.data(),
            chosen.data(),
            chosen.data(),
            chosen.data(),
            chosen.words(),
            plane};
}

}  // namespace hopfloom
