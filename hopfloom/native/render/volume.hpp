// Draws what fills a box of fcc12: solid sites as balls, and everything else as glowing fog.
#pragma once

#include <cmath>

#include "render/render.hpp"

namespace hopfloom {

using Vector = std::array<float, 3>;

struct Lens {
    Vector eye, right, up, back;
    float focal;  // in pixels
};

inline float distance_to_middle(const Lens& lens, const Grid& grid) {
    return std::hypot(lens.eye[0] - grid.size[0] / 2, lens.eye[1] - grid.size[1] / 2, lens.eye[2] - grid.size[2] / 2);
}

struct Balls {
    std::vector<NodeId> nodes;
    std::vector<float> radii;
    std::vector<uint8_t> tints, glows;  // RGB: what each reflects, and what it gives off
};

// They are drawn where they are nearer than `depths`, which they then update.
void draw_balls(Pixels picture, float* depths, const Grid& grid, const Lens& lens, const Balls& balls, int threads);

struct Fog {
    std::vector<uint8_t> colours;  // sRGB, for each node
    float gain;                    // the light that a unit's length of white gives
    bool fine;                     // whether to cast more rays, as for a still picture
};

// Screen-blends the fog that lies before `depths`.
void draw_fog(Pixels picture, const float* depths, const Grid& grid, const Lens& lens, const Fog& fog, int threads);

}  // namespace hopfloom
