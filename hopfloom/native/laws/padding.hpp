// A box with a border round it, stored flat, in which each port is one constant offset.
//
// Where only the sites of even x + y + z exist, the padded sides are odd. A site's number in the full padded box is
// then even exactly if the site exists, so half that number is its place, and a vector need not end with a row.
#pragma once

#include <vector>

#include "common/grid.hpp"

namespace hopfloom::laws {

// A tile is so many places in a row, and a mask has a bit for each of them.
inline constexpr int tile_places = 64;
using Mask = uint64_t;

struct Padding {
    explicit Padding(const Grid& box);

    // For the sites of the box, and of its border.
    int64_t place(Site site) const { return origin_ + offset(site); }
    int64_t offset(Site hop) const { return (hop[0] + hop[1] * row_ + hop[2] * layer_) / grid.stride; }

    // Places of the border that repeat those of a periodic box. Neither end of a seam leaves its tile.
    struct Seam {
        uint32_t to, from, length;
        Mask mask(uint32_t start) const { return ~Mask{0} >> (tile_places - length) << start % tile_places; }
    };

    Grid grid;
    std::vector<int64_t> offsets;     // of the ports
    int first_tile, end_tile, tiles;  // those outside that range are only ever read
    std::vector<Seam> seams;

  private:
    void add_seam(Site border);

    int64_t row_, layer_, origin_;
};

}  // namespace hopfloom::laws
