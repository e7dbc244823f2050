// Between curves and the lattice: routing strands in, tracing them out, and counting how they link.
#pragma once

#include <span>
#include <vector>

#include "common/grid.hpp"

namespace hopfloom {

using Point = std::array<double, 3>;

// A closed lattice path, and the spin with which each node points at the next.
struct Path {
    std::vector<NodeId> nodes;
    std::vector<uint8_t> spins;
};

// How far a path may stray from its curve.
inline constexpr double route_reach = 2.4;

// A path beside each closed curve, turning by at most 60 degrees a step. Paths share no node with one another or
// with `taken`. The curves' points must be about evenly spaced, under one unit apart. A curve that has no such
// path, or that comes within reach of itself, gets an empty one.
std::vector<Path> route(const Grid& grid, const std::vector<std::vector<Point>>& curves, std::span<const NodeId> taken);

// The cycles of three or more aimed nodes that hold one of the sorted `occupied` nodes. Each starts at its lowest
// node, and they are sorted by it.
std::vector<std::vector<NodeId>> trace(const Grid& grid, std::vector<uint8_t> spins, std::span<const NodeId> occupied);

inline constexpr int max_coordinate = 1 << 18, max_curves = 4096;

// The linking number of every pair of closed polygons, row by row. Exact, provided that no two touch.
std::vector<int> linking(const std::vector<std::vector<Site>>& polygons);

}  // namespace hopfloom
