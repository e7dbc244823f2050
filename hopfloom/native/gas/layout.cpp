#include "gas/layout.hpp"

#include <algorithm>
#include <cstring>

namespace hopfloom::gas {
namespace {

constexpr int line = 64;
int lines(int64_t bytes) { return int((bytes + line - 1) / line); }

const Grid& checked(const Grid& grid) {
    require(grid.dimensions == 3 && std::ranges::min(grid.size) >= 4, "a gas needs a box of at least 4 on each side");
    return grid;
}

}  // namespace

Layout::Layout(const Grid& box, int lanes)
    : grid(checked(box)),
      lanes(lanes),
      row(grid.row()),
      layers(grid.size[2]),
      area(row * grid.size[1]),
      tiles((area + lanes - 1) / lanes),
      margin(line * lines(2 * row + 1)),
      // An odd number of cache lines, so that the planes do not compete for the same sets.
      stride(int64_t{line} * (lines(line * int64_t{lines(area)} + 2 * margin) | 1)),
      marks_(2 * size_t(tiles) * mark::count * lanes) {
    for (int parity = 0; parity < 2; ++parity)
        for (int place = 0; place < area; ++place) {
            const Site site = grid.site(parity * area + place);
            uint8_t* const own =
                marks_.data() + size_t(parity * tiles + place / lanes) * mark::count * lanes + place % lanes;
            for (int axis = 0; axis < 2; ++axis)
                for (const int hop : {-2, -1, 1, 2})
                    if (site[axis] + hop < 0 || site[axis] + hop >= grid.size[axis])
                        own[mark::edges * lanes] |= edge_bit(axis, hop);
            own[mark::odd_x * lanes] = site[0] % 2 ? 255 : 0;
            own[mark::real * lanes] = 255;
        }
}

std::vector<std::vector<int>> Layout::reach(int rise) const {
    std::vector<std::vector<int>> reached(tiles);
    for (int node = 0; node < 2 * area; ++node) {
        std::vector<int>& list = reached[node % area / lanes];
        const Site from = grid.site(node);
        for (int c = 0; c < channels; ++c) {
            if (velocity[c][2] != rise) continue;
            Site to = from + Site{velocity[c][0], velocity[c][1], rise};
            if (!grid.contains(to)) {
                if (grid.boundary != Boundary::periodic) continue;
                to = grid.wrapped(to);
            }
            const int tile = (to[1] * row + to[0] / 2) / lanes;
            if (std::ranges::find(list, tile) == list.end()) list.push_back(tile);
        }
    }
    return reached;
}

void Layout::wrap_rows(uint8_t* plane, int rows_before) const {
    const int length = std::abs(rows_before) * row;
    if (grid.boundary != Boundary::periodic || !length) return;
    if (rows_before > 0) std::memcpy(plane - length, plane + area - length, length);
    else std::memcpy(plane + area, plane, length);
}

}  // namespace hopfloom::gas
