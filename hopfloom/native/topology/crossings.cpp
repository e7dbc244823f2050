#include "topology/exact.hpp"
#include "topology/topology.hpp"

namespace hopfloom {
namespace {

constexpr size_t most_crossings = 5000;  // simplifying takes time with their square

// Calls found(i, j, sign) for each two edges that cross in the view.
template <class Found>
void find_crossings(const Rings<Site>& rings, const Found& found) {
    EdgeTree tree(rings);
    const auto overlap = [&](int a, int b) { return tree.box(a).near<2>(tree.box(b)); };
    tree.pairs(overlap, [&](int i, int j) {
        const Site a = rings.at[i], b = rings.at[rings.next[i]], c = rings.at[j], d = rings.at[rings.next[j]];
        if (facing(cross(b - a, c - a)) * facing(cross(b - a, d - a)) >= 0) return;
        if (facing(cross(d - c, a - c)) * facing(cross(d - c, b - c)) >= 0) return;
        if (const int sign = side(cross(b - a, d - c), a - c)) found(i, j, sign);
    });
}

// A crossing's place along an edge, as a ratio of polynomials in ε.
struct Place {
    Place(Site a, Site b, Site c, Site d, int visit)
        : above(cross(c - a, d - c)), below(cross(b - a, d - c)), visit(visit) {
        const int sign = facing(below);
        for (int k = 0; k < 3; ++k) above[k] *= sign, below[k] *= sign;
    }

    bool operator<(const Place& other) const {
        __int128 difference[5] = {};
        for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j)
                difference[4 - i - j] += __int128{above[i]} * other.below[j] - __int128{other.above[i]} * below[j];
        for (const __int128 term : difference)
            if (term) return term < 0;
        return false;
    }

    Wide above, below;
    int visit;
};

}  // namespace

std::vector<int> linking(const std::vector<Polygon>& polygons) {
    require(polygons.size() <= max_curves, "too many curves");
    const Rings<Site> rings(polygons);
    const size_t count = polygons.size();
    std::vector<int> matrix(count * count);
    find_crossings(rings, [&](int i, int j, int sign) {
        const int first = rings.ring[i], second = rings.ring[j];
        if (first != second) matrix[first * count + second] += sign, matrix[second * count + first] += sign;
    });
    for (int& crossings : matrix) crossings /= 2;
    return matrix;
}

Diagram project(const std::vector<Polygon>& polygons) {
    const Rings<Site> rings(polygons);
    Diagram diagram{std::vector<std::vector<int>>(polygons.size()), {}};
    std::vector<std::vector<Place>> places(rings.size());
    find_crossings(rings, [&](int i, int j, int sign) {
        if (diagram.signs.size() == most_crossings) throw TooTangled();
        const Site a = rings.at[i], b = rings.at[rings.next[i]], c = rings.at[j], d = rings.at[rings.next[j]];
        const int visit = 2 * int(diagram.signs.size()) + (sign == facing(cross(b - a, d - c)));
        places[i].emplace_back(a, b, c, d, visit);
        places[j].emplace_back(c, d, a, b, visit ^ 1);
        diagram.signs.push_back(sign);
    });
    for (int edge = 0; edge < rings.size(); ++edge) {
        std::stable_sort(places[edge].begin(), places[edge].end());
        for (const Place& place : places[edge]) diagram.strands[rings.ring[edge]].push_back(place.visit);
    }
    return diagram;
}

}  // namespace hopfloom
