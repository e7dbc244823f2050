// What naming needs of a diagram besides its polynomials: fewer crossings, its factors and its colourings.
#pragma once

#include "topology/topology.hpp"

namespace hopfloom {

bool is_planar(const Diagram& diagram);

// Simplifies further by a walk of Reidemeister moves, which is random but the same on every machine, until so many
// rounds have gained nothing. The strands keep their order and their directions.
void untangle(Diagram& diagram, int patience);

// Strands that cross one another and no other strand, and the diagrams of which they are the connected sum.
struct Piece {
    std::vector<int> strands;
    std::vector<Diagram> factors;  // a free ring has none
};

// In the order of their first strands.
std::vector<Piece> split(const Diagram& diagram);

// The number of ways to colour the arcs with a quandle's elements, given that one arc has colour 0. At a positive
// crossing, an arc of colour x that passes under y goes on as quandle[y][x]. Strands with no crossing are left out.
int64_t colourings(const Diagram& diagram, const std::vector<std::vector<int>>& quandle);

}  // namespace hopfloom
