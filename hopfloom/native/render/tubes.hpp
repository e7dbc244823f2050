// Strands as tubes: smoothing them safely, finding how thick they can be, their mesh, and their pictures.
#pragma once

#include "common/curves.hpp"
#include "render/render.hpp"

namespace hopfloom {

// Lines of points, one after another. The edge from the last point of an open path leads nowhere, and has no length.
struct Paths : Rings<Point> {
    Paths(const std::vector<Curve>& curves, const std::vector<uint8_t>& closed_paths);

    // The distance along their path between two places, the short way round. It is infinite between two paths.
    double arc_between(int i, double along_i, int j, double along_j) const;

    std::vector<uint8_t> closed;
    std::vector<double> along;    // each point's distance from the start of its path
    std::vector<double> lengths;  // of each path
};

// The points after smoothing, each about a `leash` away at most. On the way there, no edge passes through another.
Curve smooth_paths(const Paths& paths, int passes, double leash);

// A radius for each point, at most `radius`, that tapers wherever two tubes would otherwise touch.
std::vector<float> fit_radii(const Paths& paths, double radius);

struct Mesh {
    std::vector<std::array<float, 3>> points, normals;
    std::vector<std::array<int32_t, 3>> triangles;
    std::vector<int32_t> sources;  // for each of its points, the point of a path that it lies round
};

// Watertight tubes with round ends. A path of one point gives a ball.
Mesh tube_mesh(const Paths& paths, std::span<const float> radii, int sides);

struct TubePoint {
    float x, y, radius, depth;  // all in pixels
    float red, green, blue, opacity;

    static constexpr float far_off = 1e7;  // pixels; also stops what is not a number
    bool drawable() const {
        return std::abs(x) + std::abs(y) + radius < far_off && radius >= 0 && opacity >= 0 && opacity <= 1 &&
               std::min({red, green, blue}) >= 0 && red + green + blue < 1000;
    }
};

// The edges that reach into each band of a picture's rows. A band fits the cache, and one thread draws it.
struct Bands {
    Bands(int height, int band_rows) : rows(band_rows), edges((height + rows - 1) / rows) {}

    void add(int edge, const TubePoint& a, const TubePoint& b, float margin) {
        if (!a.drawable() || !b.drawable()) return;
        const float reach = std::max(a.radius, b.radius) + margin;
        const int last = std::min(int(edges.size()) - 1, int(std::floor((std::max(a.y, b.y) + reach) / rows)));
        for (int band = std::max(0, int((std::min(a.y, b.y) - reach) / rows)); band <= last; ++band)
            edges[band].push_back(edge);
    }

    int rows;
    std::vector<std::vector<int>> edges;
};

// Draws tubes that hide what is behind them, and that cut a `gap` in the tubes there. It updates `depths`, whose unit
// is `pixels_a_unit` pixels. Where it cuts a gap, it sets `gaps` to the 255ths of the pixel that are cut away.
void draw_tubes(Pixels picture, float* depths, uint8_t* gaps, const Paths& paths, std::span<const TubePoint> points,
                float pixels_a_unit, float gap, int threads);

struct Lit {
    float share, white;  // of its own colour that a surface reflects, and the highlight that is added to that
};

// How the lamps light a ball, as a square picture of it.
struct LitBall {
    std::vector<Lit> light;
    int side;
};

// Draws an opaque rod from each point to the one `following` it, or a ball where that is -1. It updates `depths`.
void draw_rods(Pixels picture, float* depths, std::span<const TubePoint> points, std::span<const int32_t> following,
               float pixels_a_unit, const LitBall& ball, int threads);

}  // namespace hopfloom
