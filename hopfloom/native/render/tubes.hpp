// Strands as tubes: smoothing them safely, finding how thick they can be, their mesh, and their picture in the glow.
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
};

// Draws tubes that hide what is behind them, and that cut a `gap` in the tubes there. It updates `depths`, whose unit
// is `pixels_a_unit` pixels.
void draw_tubes(Pixels picture, float* depths, const Paths& paths, std::span<const TubePoint> points,
                float pixels_a_unit, float gap, int threads);

}  // namespace hopfloom
