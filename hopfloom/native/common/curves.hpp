// Closed polygons, and a tree that finds which of their edges are near one another.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "common/grid.hpp"

namespace hopfloom {

using Point = std::array<double, 3>;
using Curve = std::vector<Point>;
using Polygon = std::vector<Site>;  // on whole coordinates, for exact answers

inline constexpr int max_coordinate = 1 << 29;  // so that a product of four differences fits 128 bits
inline constexpr double infinity = std::numeric_limits<double>::infinity();

// A limit on work. It is counted in steps and not in time, so that the same input always gives the same answer.
struct TooTangled : std::runtime_error {
    TooTangled() : std::runtime_error("too tangled") {}
};

inline Point operator+(Point a, Point b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(Point a, Point b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(double k, Point a) { return {k * a[0], k * a[1], k * a[2]}; }
inline double dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }
inline Point cross(Point a, Point b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// Where two edges come nearest: the share along each, and the vector from the second to the first.
struct Approach {
    double s, t;
    Point gap;
};

inline Approach approach(Point a, Point b, Point c, Point d) {
    const Point u = b - a, w = d - c, r = a - c;
    const double uu = dot(u, u), ww = dot(w, w), uw = dot(u, w), ur = dot(u, r), wr = dot(w, r);
    const auto share = [](double part, double whole) { return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0.0; };
    const double t = share(uw * share(uw * wr - ww * ur, uu * ww - uw * uw) + wr, ww), s = share(uw * t - ur, uu);
    return {s, t, r + s * u - t * w};
}

// All the vertices of some curves in one list. Edge i runs from vertex i to `next[i]`.
template <class Vertex>
struct Rings {
    explicit Rings(const std::vector<std::vector<Vertex>>& curves) {
        for (const auto& curve : curves) {
            const int first = size(), count = int(curve.size());
            for (int i = 0; i < count; ++i) {
                for (const auto c : curve[i])
                    require(c >= -max_coordinate && c <= max_coordinate, "a point is out of range");
                at.push_back(curve[i]);
                next.push_back(first + (i + 1) % count);
                previous.push_back(first + (i + count - 1) % count);
                ring.push_back(int(starts.size()) - 1);
            }
            starts.push_back(size());
        }
    }

    int size() const { return int(at.size()); }

    std::vector<Vertex> at;
    std::vector<int> next, previous, ring, starts{0};
};

struct Box {
    Point low{infinity, infinity, infinity}, high{-infinity, -infinity, -infinity};

    template <class... Vertex>
    static Box around(const Vertex&... v) {
        Box box;
        for (int k = 0; k < 3; ++k) box.low[k] = std::min({double(v[k])...}), box.high[k] = std::max({double(v[k])...});
        return box;
    }

    // Whether they come within `reach` along each of the first so many axes.
    template <int Axes = 3>
    bool near(const Box& other, double reach = 0) const {
        bool close = true;
        for (int k = 0; k < Axes; ++k) close &= std::max(low[k] - other.high[k], other.low[k] - high[k]) <= reach;
        return close;
    }
};

// Boxes round runs of consecutive edges. Node 1 is the root, and node n has the children 2n and 2n + 1.
class EdgeTree {
  public:
    template <class Vertex>
    explicit EdgeTree(const Rings<Vertex>& rings)
        : leaves_(std::bit_ceil(unsigned(rings.size()))), boxes_(2 * leaves_) {
        for (int i = 0; i < rings.size(); ++i) boxes_[leaves_ + i] = Box::around(rings.at[i], rings.at[rings.next[i]]);
        for (int node = leaves_ - 1; node > 0; --node) refit(node);
    }

    const Box& box(int node) const { return boxes_[node]; }
    int span(int node) const { return leaves_ / std::bit_floor(unsigned(node)); }
    int first_edge(int node) const { return node * span(node) - leaves_; }

    void set(int edge, const Box& box) {
        boxes_[leaves_ + edge] = box;
        for (int node = (leaves_ + edge) / 2; node > 0; node /= 2) refit(node);
    }

    // Whether `test` holds for any edge whose box meets `region`.
    template <class Test>
    bool any(const Box& region, const Test& test, int node = 1) {
        spend(1);
        if (!boxes_[node].near(region)) return false;
        if (node >= leaves_) return spend(leaf_cost), test(node - leaves_);
        return any(region, test, 2 * node) || any(region, test, 2 * node + 1);
    }

    // Visits the edges i < j under every two nodes that are `wanted`.
    template <class Wanted, class Visit>
    void pairs(const Wanted& wanted, const Visit& visit, int a = 1, int b = 1) {
        spend(1);
        if (!wanted(a, b)) return;
        if (a >= leaves_) {
            if (a != b) spend(leaf_cost), visit(a - leaves_, b - leaves_);
            return;
        }
        for (int i = 2 * a; i < 2 * a + 2; ++i)
            for (int j = std::max(i, 2 * b); j < 2 * b + 2; ++j) pairs(wanted, visit, i, j);
    }

  private:
    static constexpr int leaf_cost = 4;

    void refit(int node) {
        for (int k = 0; k < 3; ++k) {
            boxes_[node].low[k] = std::min(boxes_[2 * node].low[k], boxes_[2 * node + 1].low[k]);
            boxes_[node].high[k] = std::max(boxes_[2 * node].high[k], boxes_[2 * node + 1].high[k]);
        }
    }

    void spend(int work) {
        if ((budget_ -= work) < 0) throw TooTangled();
    }

    int leaves_;
    std::vector<Box> boxes_;
    int64_t budget_ = 400'000'000;
};

}  // namespace hopfloom
