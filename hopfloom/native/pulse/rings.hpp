// Where the rings of many sources meet on a torus. docs/rings.md has the definitions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hopfloom::pulse {

struct Source {
    double x, y, born;
};

// The same bytes as SIGHTING in worlds/pulse/source_rings.py.
struct Sighting {
    double time, beat;  // when the meeting was last seen
    int32_t cell, depth;
    int64_t beats;
};

struct Rings {
    int columns, rows;
    double period, speed, eps;
    int max_rings;

    // For each cell, the number of sources that cover it.
    void depths(std::span<const Source> sources, double time, int threads, int32_t* out) const;

    // `seen` and the result are in order of cell. A new meeting is taken as last seen in `earlier_beat`.
    std::vector<Sighting> remember(std::span<const Sighting> seen, const int32_t* depths, double time, double beat,
                                   double earlier_beat) const;
};

}  // namespace hopfloom::pulse
