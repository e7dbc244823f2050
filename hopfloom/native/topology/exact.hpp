// Vector products of whole coordinates. Up to `max_coordinate`, none overflows.
#pragma once

#include "common/curves.hpp"

namespace hopfloom {

using Wide = std::array<int64_t, 3>;

inline Wide cross(Site a, Site b) {
    return {int64_t{a[1]} * b[2] - int64_t{a[2]} * b[1], int64_t{a[2]} * b[0] - int64_t{a[0]} * b[2],
            int64_t{a[0]} * b[1] - int64_t{a[1]} * b[0]};
}

inline int sign(__int128 value) { return (value > 0) - (value < 0); }

inline int side(Wide normal, Site v) {
    return sign(__int128{normal[0]} * v[0] + __int128{normal[1]} * v[1] + __int128{normal[2]} * v[2]);
}

// Lattice paths are degenerate along every simple direction, so the view is along (ε², ε, 1).
inline int facing(Wide normal) { return sign(normal[2] ? normal[2] : normal[1] ? normal[1] : normal[0]); }

}  // namespace hopfloom
