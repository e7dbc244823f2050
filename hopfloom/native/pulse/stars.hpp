// Round points of light, of which software OpenGL cannot draw enough.
#pragma once

#include <span>

#include "pulse/law.hpp"
#include "render/render.hpp"

namespace hopfloom::pulse {

struct Spot {
    float x, y, radius, strength;  // in pixels, and from 0 to 1
};

// Each is screened onto the picture, in the colour of the body at the same place in `bodies`.
void draw_stars(Pixels picture, std::span<const Spot> spots, std::span<const Body> bodies, int threads);

}  // namespace hopfloom::pulse
