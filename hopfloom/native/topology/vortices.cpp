// Each site has a cell, spanned by three steps (two in 2D). Taking the steps in each order cuts the cell into six
// tetrahedra (two triangles), within which the values are interpolated linearly.
#include "topology/vortices.hpp"

#include <cfloat>
#include <cstring>

namespace hopfloom {
namespace {

struct Corner {
    Site site;  // which may lie beyond a periodic box
    NodeId node;
    double re, im;
};
using Triangle = std::array<Corner, 3>;

// Exact, since a product of two floats fits a double.
double area(const Corner& a, const Corner& b) { return a.re * b.im - a.im * b.re; }

// Which way the value turns from a to b, seen from (ε, ε²). No edge passes through that, so exact zeros need no care.
int turn(const Corner& a, const Corner& b) {
    for (const double term : {area(a, b), a.im - b.im, b.re - a.re})
        if (term != 0) return term > 0 ? 1 : -1;
    return 0;
}

// How often the phase turns on the way round the triangle: 1, -1 or 0.
int charge(const Triangle& t) { return (turn(t[0], t[1]) + turn(t[1], t[2]) + turn(t[2], t[0])) / 3; }

// Whole weights of at least 1 keep the point strictly inside its triangle. Each edge of a line then stays inside a
// tetrahedron of its own, so rounding cannot pass one line through another.
Site zero_in(const Triangle& t) {
    const double a = area(t[1], t[2]), b = area(t[2], t[0]), c = area(t[0], t[1]);
    const auto weight = [&](double part) { return 1 + int(part / (a + b + c) * (vortex_steps - 3)); };
    const int first = weight(a), second = weight(b), third = vortex_steps - first - second;
    Site point;
    for (int k = 0; k < 3; ++k) point[k] = first * t[0].site[k] + second * t[1].site[k] + third * t[2].site[k];
    return point;
}

class Tracer {
  public:
    Tracer(const Grid& grid, const float* re, const float* im) : grid_(grid), re_(re), im_(im), seen_(grid.nodes()) {
        if (grid.dimensions == 3) steps_ = {{{1, 1, 0}, {-1, 0, 1}, {1, -1, 0}}};
        else if (grid.stride == 2) steps_ = {{{1, -1, 0}, {1, 1, 0}}};
        else steps_ = {{{1, 0, 0}, {0, 1, 0}}};
    }

    Vortices trace() {
        for (const NodeId node : cells_with_every_sign()) {
            const Site base = grid_.site(node);
            if (grid_.dimensions == 2) {
                find_points(base);
                continue;
            }
            Order order{0, 1, 2};
            do find_line({base, order});
            while (std::ranges::next_permutation(order).found);
        }
        return std::move(found_);
    }

  private:
    using Order = std::array<int, 3>;
    struct Tetrahedron {
        Site base;
        Order order;

        bool is_even() const { return (order[0] + 1) % 3 == order[1]; }
        int bit() const { return 1 << (2 * order[0] + is_even()); }
    };
    enum Way { backwards = -1, forwards = 1 };

    // Only a cell in which both quantities change sign can hold a zero. These loops are on bytes, and vectorize.
    std::vector<NodeId> cells_with_every_sign() const {
        const int row = grid_.row(), lines = grid_.nodes() / row;
        const size_t pitch = row + 2;  // with a node from beyond each end
        std::vector<uint8_t> signs(lines * pitch), of_cells(row);
        for (int line = 0; line < lines; ++line) {
            uint8_t* __restrict out = &signs[line * pitch + 1];
            const float *re = re_ + line * row, *im = im_ + line * row;
            for (int i = 0; i < row; ++i) out[i] = uint8_t((re[i] > 0 ? 1 : 2) | (im[i] > 0 ? 4 : 8));
            if (grid_.boundary == Boundary::periodic) out[-1] = out[row - 1], out[row] = out[0];
        }
        std::vector<NodeId> cells;
        for (int line = 0; line < lines; ++line) {
            uint8_t* __restrict all = of_cells.data();
            std::fill_n(all, row, 0);
            const Site first = grid_.site(line * row);
            for (int taken = 0; taken < 1 << grid_.dimensions; ++taken) {
                Site corner = first;
                for (int k = 0; k < 3; ++k)
                    if (taken >> k & 1) corner = corner + steps_[k];
                const NodeId start = node_at({0, corner[1], corner[2]});
                if (start == no_node) continue;
                const uint8_t* from = &signs[start / row * pitch + 1 + (corner[0] >> (grid_.stride - 1))];
                for (int i = 0; i < row; ++i) all[i] |= from[i];
            }
            for (const uint8_t* at = all; (at = static_cast<const uint8_t*>(std::memchr(at, 15, all + row - at))); ++at)
                cells.push_back(line * row + int(at - all));
        }
        return cells;
    }

    NodeId node_at(Site site) const {
        if (grid_.contains(site)) return grid_.node(site);
        return grid_.boundary == Boundary::periodic ? grid_.node(grid_.wrapped(site)) : no_node;
    }

    // The corners that the steps lead through. False if one of them is beyond a wall.
    template <size_t count>
    bool read(Site site, Order order, std::array<Corner, count>& corners) const {
        const auto finite = [](float value) { return std::isnan(value) ? 0 : std::clamp(value, -FLT_MAX, FLT_MAX); };
        for (size_t k = 0; k < count; ++k) {
            if (k) site = site + steps_[order[k - 1]];
            const NodeId node = node_at(site);
            if (node == no_node) return false;
            corners[k] = {site, node, finite(re_[node]), finite(im_[node])};
        }
        return true;
    }

    template <size_t count>
    void add_point(Site point, const std::array<Corner, count>& around) {
        const int y_weight = grid_.degree() == Hex6::degree ? 3 : 1;
        const auto distance = [&](const Corner& corner) {
            const auto along = [&](int k) { return point[k] - vortex_steps * corner.site[k]; };
            return along(0) * along(0) + y_weight * along(1) * along(1) + along(2) * along(2);
        };
        found_.points.push_back(point);
        found_.nodes.push_back(std::ranges::min(around, {}, distance).node);
    }

    void add_vortex(int count, Site winding, bool closed, int charge) {
        found_.counts.push_back(count), found_.windings.push_back(winding);
        found_.closed.push_back(closed), found_.charges.push_back(charge);
    }

    void find_points(Site base) {
        for (const int first : {0, 1}) {
            Triangle triangle;
            if (!read(base, {first, 1 - first}, triangle) || !charge(triangle)) continue;
            add_point(zero_in(triangle), triangle);
            add_vortex(1, {}, true, first ? -charge(triangle) : charge(triangle));
        }
    }

    void find_line(Tetrahedron start) {
        if (seen_[grid_.node(start.base)] & start.bit()) return;
        const size_t first = found_.points.size();
        Tetrahedron at = start;
        const bool closed = follow(at, forwards);
        const size_t ahead = found_.points.size() - first;
        if (!ahead) return;
        Site winding{};
        if (closed) {
            for (int k = 0; k < 3; ++k) winding[k] = (at.base[k] - start.base[k]) / grid_.size[k];
        } else {
            follow(start, backwards);
            const auto put_in_order = [&](auto& list) {
                std::reverse(list.begin() + first, list.begin() + first + ahead);
                std::reverse(list.begin() + first, list.end());
            };
            put_in_order(found_.points), put_in_order(found_.nodes);
        }
        add_vortex(int(found_.points.size() - first), winding, closed, 0);
    }

    // Adds the point at which the line leaves each tetrahedron. True if it comes back, and false if it ends.
    bool follow(Tetrahedron& at, Way way) {
        constexpr int faces[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};  // each without one corner
        std::array<Corner, 4> corners;
        for (bool begun = false; read(at.base, at.order, corners); begun = true) {
            uint8_t& seen = seen_[corners[0].node];
            if (begun && seen & at.bit()) return true;
            seen |= at.bit();
            const auto face = [&](int k) {
                return Triangle{corners[faces[k][0]], corners[faces[k][1]], corners[faces[k][2]]};
            };
            const int outwards = at.is_even() ? way : -way;
            int exit = 0;
            while (exit < 4 && charge(face(exit)) != outwards) ++exit;
            if (exit == 4) return false;
            add_point(zero_in(face(exit)), corners);

            const auto [a, b, c] = at.order;
            if (exit == 0) at = {at.base + steps_[a], {b, c, a}};
            else if (exit == 3) at = {at.base - steps_[c], {c, a, b}};
            else std::swap(at.order[exit - 1], at.order[exit]);
        }
        return false;
    }

    const Grid& grid_;
    const float *re_, *im_;
    std::array<Site, 3> steps_{};  // right-handed in this order
    std::vector<uint8_t> seen_;    // a bit for each tetrahedron
    Vortices found_;
};

}  // namespace

Vortices trace_vortices(const Grid& grid, const float* re, const float* im) { return Tracer(grid, re, im).trace(); }

}  // namespace hopfloom
