#include "field/layout.hpp"

#include <map>
#include <set>

namespace hopfloom {
namespace {

// One layer cannot be shared among threads, which a box of this size is too small for anyway.
constexpr int most_nodes_in_one_layer = 12'000;

}  // namespace

Layout::Layout(const Grid& box)
    : grid(box),
      has_rows(grid.dimensions == 3 || grid.nodes() <= most_nodes_in_one_layer),
      layers(layer_of(grid.size)),
      rows(has_rows ? grid.size[1] : 1),
      tiles(tile_of(place(grid.size[0] - 1, rows - 1)) + 1),
      margin(has_rows ? tile_of(place(2, 1)) + 2 : 1),
      all_tiles(tiles),
      patterns_{make_pattern(0), make_pattern(1)} {
    for (int tile = 0; tile < tiles; ++tile) all_tiles.add(tile);
}

Layout::Pattern Layout::make_pattern(int parity) const {
    const int width = grid.size[0], first_x = parity & (grid.stride - 1);
    Pattern pattern;

    std::set<int> within{0}, beside;
    for (const Site& port : grid.ports) {
        const Hop hop{layer_of(port), place(first_x + port[0], row_of(port))};
        pattern.hops.push_back(hop);
        (hop.layer ? beside : within).insert({tile_of(hop.offset), tile_of(hop.offset + tile_nodes - 1)});
    }
    pattern.within.assign(within.begin(), within.end()), pattern.beside.assign(beside.begin(), beside.end());

    pattern.real.resize(tiles);
    for (int row = 0; row < rows; ++row)
        for (int i = row_start(row, parity), end = i + grid.row(); i < end; ++i)
            pattern.real[i / tile_nodes].at[i % tile_nodes] = -1;

    if (grid.boundary != Boundary::periodic) return pattern;
    std::vector<Seam> seams;
    std::map<std::pair<int, int>, uint64_t> tile_seams;  // by word and shift
    const int reach = grid.ports[0][0];
    for (int row = -has_rows; row < rows + has_rows; ++row)
        for (int x = -reach; x < width + reach; ++x) {
            if (!grid.is_site({x, row, parity}) || (x >= 0 && x < width && row >= 0 && row < rows)) continue;
            const int from = place((x + width) % width, (row + rows) % rows), to = place(x, row);
            tile_seams[{tile_of(from) / 64, tile_of(to) - tile_of(from)}] |= uint64_t{1} << tile_of(from) % 64;
            Seam* last = seams.empty() ? nullptr : &seams.back();
            if (last && last->from + last->length == from && last->to + last->length == to) ++last->length;
            else seams.push_back({from, to, 1});
        }
    for (const Seam& seam : seams) (seam.length == 1 ? pattern.row_ends : pattern.edge_rows).push_back(seam);
    for (const auto& [key, tiles] : tile_seams) pattern.tile_seams.push_back({key.first, key.second, tiles});
    return pattern;
}

}  // namespace hopfloom
