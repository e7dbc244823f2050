// Where each site lies in memory: layers of constant z, each cut into tiles of consecutive sites.
#pragma once

#include <array>
#include <vector>

#include "common/grid.hpp"
#include "common/zero_pages.hpp"
#include "gas/kernel.hpp"

namespace hopfloom::gas {

class Layout {
  public:
    Layout(const Grid& grid, int lanes);

    const uint8_t* marks(int layer) const { return marks_.data() + (layer & 1) * size_t(tiles) * mark::count * lanes; }

    // By tile, those that a hop leads to, in its own layer (`rise` 0) or the next (`rise` 1).
    std::vector<std::vector<int>> reach(int rise) const;

    // On a periodic box, copies the last rows of a whole plane to before its start, or the first to after its end.
    void wrap_rows(uint8_t* plane, int rows_before) const;

    const Grid grid;
    const int lanes, row, layers;
    const int area, tiles;  // of a layer
    const int margin;       // the spare bytes before a whole plane
    const int64_t stride;   // from one whole plane to the next

  private:
    ZeroPages marks_;
};

}  // namespace hopfloom::gas
