// The loops of drawing that NumPy and Pillow cannot make fast.
#pragma once

#include <span>
#include <vector>

#include "common/grid.hpp"

namespace hopfloom {

struct Streamlines {
    std::vector<int32_t> order;   // indices into the nodes, one line after another
    std::vector<int32_t> counts;  // of each line
    std::vector<uint8_t> closed;
};

// Joins each of the sorted `nodes` to the one that it flows into. Where two lines merge, one ends. Those that are
// `on_strand` join only one another, and stay joined however sharply they turn.
Streamlines join_streamlines(const Grid& grid, std::span<const NodeId> nodes, std::span<const uint8_t> spins,
                             std::span<const uint8_t> on_strand);

// Rows of four bytes a pixel: RGB, and how much of the pixel is covered by something opaque. Light adds to RGB alone.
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

// Enlarges `glow` smoothly to the picture's size, and screen-blends it onto the picture. Less of it falls
// in the gaps at crossings, which `gaps` gives in 255ths of each pixel, unless it is empty.
void screen_glow(Pixels picture, Pixels glow, std::span<const uint8_t> gaps, int threads);

struct SectionSite {
    float x, y, height;  // in the picture's pixels, and above its plane
    float weight;
    std::array<float, 3> colour;
};

// Gives each pixel of a slice the weighted mean of the sites within `reach` of it.
void blend_section(Pixels picture, std::span<const SectionSite> sites, float reach);

struct Panel {
    Pixels texture;
    std::vector<std::array<float, 2>> corners;  // in the picture, in order round a convex polygon
    // Row by row, it takes a pixel's (x, y, 1) to (column, row, 1) of the texture, each divided by the depth there.
    std::array<double, 9> mapping;
};

// Draws it where it is nearer than `depths`, and behind any gap in what is nearer. It updates `depths`.
void draw_panel(Pixels picture, float* depths, const Panel& panel, int threads);

struct Shading {
    float pixels_a_unit;
    float reach, gap;  // in pixels: how far a shadow falls, and the width of the gap round a near thing
    float step;        // the least difference in depth at which there is a gap
};

// Adds soft shadows, and clears a gap in whatever passes behind something else.
void shade_by_depth(Pixels picture, const float* depths, Shading shading, int threads);

// Lays the picture on a colour, and sets its fourth byte to how much of that it hides. Light hides by its brightness.
// White light would not show on a pale colour, so `ink` 256ths of its whiteness turn dark.
void lay_on_background(Pixels picture, std::array<uint8_t, 3> background, uint8_t ink, int threads);

}  // namespace hopfloom
