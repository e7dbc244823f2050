// Where each node lies in memory.
//
// The box is a stack of layers: planes of constant z in 3D, rows in 2D. A small 2D box is a single layer, since its
// rows are too short to be worth a turn each. Within a layer, rows follow one another with a gap between them, chosen
// so that each port is one constant offset for the whole layer. Vectors therefore run straight across row ends,
// whatever the box's width. On the staggered lattices, even and odd layers differ.
#pragma once

#include <array>
#include <vector>

#include "common/grid.hpp"
#include "common/tile_set.hpp"
#include "field/kernel.hpp"

namespace hopfloom {

inline int tile_of(int place) { return place >> 5; }  // rounds down before the layer's start too
static_assert(tile_nodes == 1 << 5);

class Layout {
  public:
    struct Hop {
        int layer, offset;  // -1, 0 or 1; and the distance within the layer
    };

    // On a periodic box, a run of places just outside an edge that stand for nodes at the opposite edge.
    struct Seam {
        int from, to, length;
    };

    // The tiles of one word of a set that seams copy from, and how many tiles further on they are copied to.
    struct TileSeam {
        int word, shift;
        uint64_t tiles;
    };

    struct Pattern {
        std::vector<Hop> hops;  // by port, in nodes
        // How far a tile's ports reach, in tiles: in its own layer, and in the two beside it, which are alike.
        std::vector<int> within, beside;
        std::vector<Seam> row_ends, edge_rows;  // seams of one node, and longer ones
        std::vector<TileSeam> tile_seams;
        std::vector<Words> real;
    };

    explicit Layout(const Grid& grid);

    const Pattern& pattern(int layer) const { return patterns_[layer & 1]; }

    int row_start(int row, int layer) const { return place((row + layer) & (grid.stride - 1), row); }

    int place(int x, int row) const { return (x + pitch() * row) >> (grid.stride - 1); }

    int row_of(const Site& site) const { return has_rows ? site[1] : 0; }
    int layer_of(const Site& site) const { return site[1 + has_rows]; }

    const Grid grid;
    const bool has_rows;  // whether a layer has several
    const int layers, rows;
    const int tiles;   // in a layer
    const int margin;  // tiles that ports can reach before and after a layer
    TileSet all_tiles;

  private:
    // An odd pitch keeps x + pitch * row of one parity throughout a staggered layer.
    // The gap holds the places that stand for the nodes beyond both ends of a row.
    int pitch() const { return grid.size[0] + 2 * grid.ports[0][0] + 1; }
    Pattern make_pattern(int parity) const;

    std::array<Pattern, 2> patterns_;
};

}  // namespace hopfloom
