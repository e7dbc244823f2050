// Closed strands, and the invariants of closed curves. No two curves given here may touch.
#pragma once

#include <functional>
#include <span>

#include "common/curves.hpp"

namespace hopfloom {

// The cycles of three or more aimed nodes that hold one of the sorted `occupied` nodes. Each starts at its lowest
// node, and they are sorted by it.
std::vector<std::vector<NodeId>> trace(const Grid& grid, const std::function<int(Site)>& spin_at,
                                       std::span<const NodeId> occupied);

// The least distance between two edges of different curves, or of one curve with half a turn between them both ways.
// If `open`, no edge joins the ends of a curve.
double clearance(const std::vector<Curve>& curves, double at_most, bool open = false);

// Whether each two edges within `reach` still pass on the same side once the points are rounded to whole numbers.
bool rounds_safely(const std::vector<Curve>& curves, double reach, bool open);

// The Gauss sum over all pairs of edges.
double writhe(const Curve& curve, bool open = false);

inline constexpr int max_curves = 4096;

// The linking number of every pair, row by row.
std::vector<int> linking(const std::vector<Polygon>& polygons);

// A signed Gauss code. Each strand lists its visits to crossings: twice the crossing's number, plus 1 if on top.
struct Diagram {
    std::vector<std::vector<int>> strands;
    std::vector<int> signs;

    auto operator<=>(const Diagram&) const = default;
};

// The same link, without the vertices whose triangles no edge touches.
std::vector<Polygon> shrink(const std::vector<Polygon>& polygons);

// Three more vertices that close an open chain, in order from its last point to its first.
struct Closure {
    Site after_last, apex, before_first;
};

// An open chain with fewer vertices, which each of one or more closures turns into the same knot as before.
Polygon shrink_chain(const Polygon& chain, std::span<const Closure> closures);

Diagram project(const std::vector<Polygon>& polygons);

// Lifts each stretch that stays on top, or beneath, and lays it along its shortest way, until none gets shorter.
void simplify(Diagram& diagram);

inline constexpr int max_chain_coordinate = max_coordinate / 4;  // which leaves room for the closures

// Closes an open chain in each way. The edges at the apex must miss a ball that holds the chain. Neighbours in the
// list share work, so they should be alike.
struct ClosedChain {
    std::vector<Diagram> diagrams;  // the different ones, simplified
    std::vector<int64_t> hashes;    // the `alexander_hash` of each
    std::vector<int> of_closure;    // an index into them, or -1 if that closure is too tangled
};
ClosedChain close_chain(const Polygon& chain, std::span<const Closure> closures);

// The edges of a diagram. Edge e leaves visit e, counting through all the strands.
struct Edges {
    explicit Edges(const Diagram& diagram);

    struct Crossing {
        int under_in = -1, under_out = -1, over_in = -1, over_out = -1;
    };
    std::vector<Crossing> at;
    int count = 0;
};

// An edge e has the shores 2e on its left and 2e + 1 on its right. The shores of one face form a ring.
std::vector<int> shore_rings(const Diagram& diagram);

inline constexpr int max_crossings = 150;  // of a diagram whose polynomials are worked out

// Coefficients modulo a prime below 2³¹, lowest power first. Several primes give them whole.
using Residues = std::vector<int64_t>;

// Of a knot, up to a factor of ±tⁿ.
Residues alexander(const Diagram& knot, int64_t prime);

// Equal for knots with the same Alexander polynomial, and far quicker to find than that.
int64_t alexander_hash(const Diagram& knot);

// The Kauffman bracket of the strands that have crossings. With n crossings, entry i is that of A^(2i - 5n).
Residues bracket(const Diagram& link, int64_t prime);

}  // namespace hopfloom
