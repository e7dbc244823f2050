// The places where two quantities are both zero: lines in 3D, and signed points in 2D.
#pragma once

#include "common/curves.hpp"

namespace hopfloom {

inline constexpr int vortex_steps = 4096;  // of a vortex's whole coordinates, from one site to the next

struct Vortices {
    std::vector<Site> points;    // of one vortex after another, followed out of a periodic box
    std::vector<NodeId> nodes;   // the nearest to each point
    std::vector<int> counts;     // for each vortex, how many points it has
    std::vector<Site> windings;  // how often it goes round the box
    std::vector<int> closed;     // 0 if it ends on a wall
    std::vector<int> charges;    // its sign in 2D, and 0 in 3D
};

// `re` and `im` hold a value for each node. Round a line, the phase of re + i·im grows by the right hand.
Vortices trace_vortices(const Grid& grid, const float* re, const float* im);

}  // namespace hopfloom
