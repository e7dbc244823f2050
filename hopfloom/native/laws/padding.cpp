#include "laws/padding.hpp"

#include <algorithm>

namespace hopfloom::laws {

Padding::Padding(const Grid& box) : grid(box) {
    Site border{};
    for (const Site port : grid.ports)
        for (int k = 0; k < 3; ++k) border[k] = std::max(border[k], port[k]);
    const auto padded = [&](int k) { return int64_t{grid.size[k]} + 2 * border[k] + (grid.stride == 2); };
    row_ = padded(0), layer_ = row_ * padded(1);
    for (const Site port : grid.ports) offsets.push_back(offset(port));

    const int reach = int(offset(border) / tile_places) + 2;
    const int64_t used = offset(grid.size - Site{1, 1, 1}) / tile_places + 1;
    require((used + 4 * reach) * tile_places < INT32_MAX, "too many nodes");
    origin_ = int64_t{2} * reach * tile_places;
    first_tile = reach, end_tile = int(3 * reach + used), tiles = end_tile + reach;

    if (grid.boundary != Boundary::periodic) return;
    for (int z = -border[2]; z < grid.size[2] + border[2]; ++z)
        for (int y = -border[1]; y < grid.size[1] + border[1]; ++y)
            for (int x = -border[0]; x < grid.size[0] + border[0]; ++x) {
                if (grid.contains({x, y, z})) x = grid.size[0] - 1;
                else if (grid.is_site({x, y, z})) add_seam({x, y, z});
            }
}

void Padding::add_seam(Site border) {
    const auto to = uint32_t(place(border)), from = uint32_t(place(grid.wrapped(border)));
    Seam* const last = seams.empty() ? nullptr : &seams.back();
    const bool continues = last && last->to + last->length == to && last->from + last->length == from;
    if (continues && to % tile_places && from % tile_places) ++last->length;
    else seams.push_back({to, from, 1});
}

}  // namespace hopfloom::laws
