// What the engine and the vector kernels share. Plain data only, since each side has its own instruction set.
#pragma once

#include <cstdint>

#include "common/lattices.hpp"

namespace hopfloom {

inline constexpr int16_t burst = 15, vacuum_heat = 2;
inline constexpr int16_t deadlock_signal = -256;
// Beyond these, a port's score would not fit in 16 bits.
inline constexpr int max_flow_cap = 170, max_phase_lock = 16;

// A tile is the unit of storage and of skipping: 32 nodes that follow one another in a layer.
inline constexpr int tile_nodes = 32;

struct alignas(64) Words {
    int16_t at[tile_nodes];
};

struct Tile {
    Words matter;  // quanta, and above them the buffer
    Words motion;  // spin, and above it the tension
    Words heat;
};

struct Rules {
    int64_t tick;
    int dissipation, thermal_limit, redshift, flow_cap, deadlock, phase_lock;
    bool tension;
};

// What a tick moved, and a census of the state that it left.
struct Tally {
    int64_t thermalized, escaped, unwound;
    int64_t present, live, excess_heat, peak_heat;  // excess: above the vacuum's
};

// One layer of the box, and the tiles of it to work on.
struct LayerJob {
    Tile* tiles;
    const Tile* upcoming;  // the next layer to be emitted
    Words* owed;
    const Words* real;  // all ones in the lanes that are nodes
    const uint64_t* chosen;
    const uint64_t* near_load;     // of those, the ones where more than heat may matter
    const uint64_t* near_tension;  // and the ones where tension may
    int chosen_words;
    int64_t plane;  // the distance between the fields of a signal
};

// The sets of a layer's tiles that an update keeps up to date. `Summary` explains them.
struct Marks {
    uint64_t *live, *loaded, *owing;
};

// One pass over the box: every layer emits signals, and is then updated from those of its neighbours.
struct Pass {
    // Sets the bits of `tense` for the tiles that have or will gain tension, if it is on.
    void (*emit)(const LayerJob&, const Rules&, int16_t edge_crowd, int16_t* signals, uint64_t* tense);
    // Returns the number of live tiles afterwards.
    int (*update)(const LayerJob&, const Rules&, const int16_t* const* around, Marks, Tally&);
};

struct Stage {
    int planes;      // the fields of a signal that it uses
    bool shears;     // it only passes on what tiles owe, and its tally is a change to the stage before
    Pass passes[2];  // by whether any node may be bursting
};

struct Kernel {
    Stage plain, tense, shear;  // a tick is `plain`, or `tense` and then `shear`
    void (*census)(const LayerJob&, Tally&);
    void (*flow)(const LayerJob&, int64_t* by_port);  // adds the quanta that are aimed along each port
};

// clang-format off
namespace baseline { Kernel field_kernel(int degree); }
namespace avx2 { Kernel field_kernel(int degree); }
namespace avx512 { Kernel field_kernel(int degree); }
// clang-format on

}  // namespace hopfloom
