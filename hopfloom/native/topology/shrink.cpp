#include "topology/exact.hpp"
#include "topology/topology.hpp"

namespace hopfloom {
namespace {

class Triangle {
  public:
    Triangle(Site a, Site b, Site c) : corners_{a, b, c}, normal_(cross(b - a, c - a)) {}

    bool is_a_line() const { return facing(normal_) == 0; }

    bool touches(Site p, Site q) const {
        const int from = side(normal_, p - corners_[0]), to = side(normal_, q - corners_[0]);
        if (from * to > 0) return false;
        int least = 1, most = -1;
        const bool in_plane = from == 0 && to == 0;
        for (int k = 0; k < 3; ++k) {
            if (in_plane && outside(k, p) && outside(k, q)) return false;
            const Wide turn = cross(q - p, corners_[k] - p);
            const int way = in_plane ? facing(turn) : side(turn, corners_[(k + 1) % 3] - p);
            least = std::min(least, way), most = std::max(most, way);
        }
        return in_plane ? least * most <= 0 : least * most >= 0;
    }

    // Whether an edge from a corner to `p` has more than that corner in the triangle.
    bool entered(int corner, Site p) const {
        return side(normal_, p - corners_[0]) == 0 && !outside(corner, p) && !outside((corner + 2) % 3, p);
    }

  private:
    // For a point in the triangle's plane: whether it is beyond the side that starts at corner k.
    bool outside(int k, Site p) const {
        return facing(cross(corners_[(k + 1) % 3] - corners_[k], p - corners_[k])) == -facing(normal_);
    }

    std::array<Site, 3> corners_;
    Wide normal_;
};

// Whether any closure's ray from `end` may meet the triangle. In doubt it says yes, which only keeps a vertex.
bool may_be_pierced(Site a, Site b, Site c, Site end, std::span<const Closure> closures, Site Closure::* which) {
    constexpr double doubt = 0x1p44;  // above the rounding error of a product of three coordinates
    const auto rounded = [](Wide v) { return Point{double(v[0]), double(v[1]), double(v[2])}; };
    const Wide normal = cross(b - a, c - a);
    const double way = side(normal, a - end);
    const Point plane = rounded(normal), walls[] = {way * rounded(cross(a - end, b - end)),
                                                    way * rounded(cross(b - end, c - end)),
                                                    way * rounded(cross(c - end, a - end))};
    return std::ranges::any_of(closures, [&](const Closure& closure) {
        const Site ray = closure.*which - end;
        const Point along{double(ray[0]), double(ray[1]), double(ray[2])};
        if (way == 0) return std::abs(dot(plane, along)) < doubt;
        return std::min({dot(walls[0], along), dot(walls[1], along), dot(walls[2], along)}) > -doubt;
    });
}

// With closures, there is one polygon, and it is an open chain: its last edge is absent and its ends stay.
std::vector<Polygon> drop_vertices(const std::vector<Polygon>& polygons, std::span<const Closure> closures) {
    Rings<Site> rings(polygons);
    EdgeTree tree(rings);
    const bool open = !closures.empty();
    const int last = rings.size() - 1;
    if (open) tree.set(last, Box{});
    std::vector<int> left, vertices(rings.size());
    for (const Polygon& polygon : polygons) left.push_back(int(polygon.size()));
    for (int v = 0; v < rings.size(); ++v) vertices[v] = v;

    const auto drop = [&](int b) {
        const int a = rings.previous[b], c = rings.next[b];
        const Triangle triangle(rings.at[a], rings.at[b], rings.at[c]);
        const auto in_the_way = [&](int edge) {
            if (edge == a || edge == b) return false;
            if (edge == c) return triangle.entered(2, rings.at[rings.next[c]]);
            if (rings.next[edge] == a) return triangle.entered(0, rings.at[edge]);
            return triangle.touches(rings.at[edge], rings.at[rings.next[edge]]);
        };
        const auto pierced = [&](int end) {
            const auto tip = end == 0 ? &Closure::before_first : &Closure::after_last;
            return open && may_be_pierced(rings.at[a], rings.at[b], rings.at[c], rings.at[end], closures, tip);
        };
        if (left[rings.ring[b]] <= 3 || (open && (b == 0 || b == last))) return false;
        if (!triangle.is_a_line() &&
            (pierced(0) || pierced(last) || tree.any(Box::around(rings.at[a], rings.at[b], rings.at[c]), in_the_way)))
            return false;
        rings.next[a] = c, rings.previous[c] = a, --left[rings.ring[b]];
        tree.set(a, Box::around(rings.at[a], rings.at[c]));
        tree.set(b, Box{});
        return true;
    };
    for (size_t before = 0; before != vertices.size();) {
        before = vertices.size();
        bool rest = false;  // every other one at most, so that edges grow evenly and their boxes stay small
        std::erase_if(vertices, [&](int v) { return rest = !rest && drop(v); });
    }

    std::vector<Polygon> shrunk(polygons.size());
    for (const int v : vertices) shrunk[rings.ring[v]].push_back(rings.at[v]);
    return shrunk;
}

}  // namespace

std::vector<Polygon> shrink(const std::vector<Polygon>& polygons) { return drop_vertices(polygons, {}); }

Polygon shrink_chain(const Polygon& chain, std::span<const Closure> closures) {
    return std::move(drop_vertices({chain}, closures)[0]);
}

}  // namespace hopfloom
