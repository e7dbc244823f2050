// From curves to the lattice.
#pragma once

#include <span>

#include "common/curves.hpp"

namespace hopfloom {

// A closed lattice path, and the spin with which each node points at the next.
struct Path {
    std::vector<NodeId> nodes;
    std::vector<uint8_t> spins;
};

// A path beside each closed curve, turning by at most 60 degrees a step. Paths share no node with one another or
// with `taken`. The curves' points must be about evenly spaced, under one unit apart. A curve that has no such
// path gets an empty one.
std::vector<Path> route(const Grid& grid, const std::vector<Curve>& curves, std::span<const NodeId> taken);

struct Relaxation {
    double gap;      // edges nearer than this push one another apart
    double tension;  // how hard the curves shorten, from 0 to 1; with 0, only their sharp bends are smoothed
    Point room;      // they stay within this distance of the origin along each axis
    int steps;
};

// Moves the curves so that none passes through itself or another.
std::vector<Curve> relax(std::vector<Curve> curves, const Relaxation& how);

}  // namespace hopfloom
