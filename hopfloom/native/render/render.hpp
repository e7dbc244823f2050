// The loops of drawing that NumPy and Pillow cannot make fast.
#pragma once

#include <span>
#include <vector>

#include "common/grid.hpp"

namespace hopfloom {

struct Streamlines {
    std::vector<std::array<float, 3>> points;
    std::vector<int32_t> next;  // the index of the point that each is joined to, or -1
};

// Joins each of the sorted `nodes` to the one that it flows into, and smooths the resulting lines.
Streamlines join_streamlines(const Grid& grid, std::span<const NodeId> nodes, std::span<const uint8_t> spins,
                             int passes);

// Rows of four bytes a pixel.
struct Pixels {
    uint8_t* data;
    int width, height;
};

struct Lines {
    std::vector<float> pixels;   // x and y of each point
    std::vector<uint8_t> light;  // and its RGB
    std::vector<int32_t> next;   // the point that it is joined to; with -1 it is a dot
};

// Adds smooth lines of light. Where they meet the brightest counts, so that order and joints do not show.
void draw_lines(Pixels picture, const Lines& lines, float width, int threads);

struct Spot {
    float x, y, radius, strength;  // in pixels, and from 0 to 1
};

// Rows of RGB that may lie inside larger records, so that they need no copy.
struct StridedColours {
    const uint8_t* data;
    int64_t row_step, channel_step;
    uint8_t at(int64_t row, int channel) const { return data[row * row_step + channel * channel_step]; }
};

// Screen-blends a round point of light onto the picture for each spot.
void draw_stars(Pixels picture, std::span<const Spot> spots, StridedColours colours, int threads);

// Enlarges `glow` smoothly to the picture's size, and screen-blends it onto the picture.
void screen_glow(Pixels picture, Pixels glow);

}  // namespace hopfloom
