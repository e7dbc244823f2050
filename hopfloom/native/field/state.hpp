// The registers of every node, and the functions that read, write and snapshot them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "field/layout.hpp"
#include "field/packing.hpp"

namespace hopfloom {

enum class Register { quanta, spin, buffer, tension, heat };

// The tiles that are not vacuum.
struct Snapshot {
    Grid grid;
    std::vector<uint32_t> places;
    std::vector<uint16_t> kept;  // which planes of each are in `planes`
    std::unique_ptr<Plane[]> planes;
    int64_t bytes;
};

inline void operator+=(Tally& sum, const Tally& part) {
    sum.thermalized += part.thermalized;
    sum.escaped += part.escaped;
    sum.unwound += part.unwound;
    sum.present += part.present;
    sum.live += part.live;
    sum.excess_heat += part.excess_heat;
    sum.peak_heat = std::max(sum.peak_heat, part.peak_heat);
}

// What is known of a layer without a look at its nodes.
struct Summary {
    explicit Summary(int tiles) : touched(tiles), live(tiles), loaded(tiles), owing(tiles) {}

    TileSet touched;  // the other tiles are vacuum
    TileSet live;     // the others are quiet: they stay as they are and send nothing, though they may keep their spins
    TileSet loaded;   // the others hold no matter, and no tension while that is on
    TileSet owing;    // the others owe no sheared quanta
    int live_count = 0;
    std::optional<Tally> census;  // of the live tiles. A tick leaves one, and a write takes it away.

    void stir(int tile) {
        census.reset();
        loaded.add(tile);
        if (!live.has(tile)) live.add(tile), touched.add(tile), ++live_count;
    }

    void wake_touched() { live = loaded = touched, live_count = live.count(); }
};

class State {
  public:
    explicit State(const Grid& grid);

    // Reads a register at every node, in order.
    template <class Value>
    void read(Register which, Value* values) const;
    template <class Value>
    void read(Register which, std::span<const NodeId> nodes, Value* values) const;

    // With no nodes given, writes all of them. One value serves for all. Checks everything before it changes anything.
    template <class Value>
    void write(Register which, const std::span<const NodeId>* nodes, std::span<const Value> values);

    // The nodes that hold quanta, in order.
    std::vector<NodeId> occupied() const;

    int spin_at(Site site) const;

    int64_t live_tiles() const;

    Snapshot snapshot() const;
    void restore(const Snapshot& snapshot);

    // Turning tension on can wake a tile that was quiet.
    void allow_tension(bool on);

    LayerJob job(int layer, const TileSet& chosen, int64_t plane = 0);

    const Layout layout;
    std::vector<Summary> summaries;  // by layer
    bool may_burst = false;

  private:
    struct Place {
        int layer, tile, lane;
    };
    template <class Visit>
    void locate(std::span<const NodeId> nodes, Visit visit) const;
    size_t index(int layer, int tile) const { return size_t(layer) * layout.tiles + tile; }

    std::vector<Tile> tiles_;
    std::vector<Words> owed_;  // only while tension is on
};

}  // namespace hopfloom
