// What the engine and the kernels share. Plain data only, since each side has its own instruction set.
#pragma once

#include <cstdint>

namespace hopfloom::gas {

inline constexpr int channels = 18, axes = 9, frequencies = 4, stages = 4;
inline constexpr int at_rest = 18;  // the channel of velocity 0
inline constexpr int velocity[channels + 1][3] = {{1, 1, 0},  {-1, 1, 0},  {1, 0, 1},  {-1, 0, 1},  {0, 1, 1},
                                                  {0, -1, 1}, {2, 0, 0},   {0, 2, 0},  {0, 0, 2},   {-1, -1, 0},
                                                  {1, -1, 0}, {-1, 0, -1}, {1, 0, -1}, {0, -1, -1}, {0, 1, -1},
                                                  {-2, 0, 0}, {0, -2, 0},  {0, 0, -2}, {0, 0, 0}};
static constexpr int opposite(int c) { return c < axes ? c + axes : c - axes; }

// A plane is one byte for each site. A block is the planes that are stored, and skipped, together.
namespace block {
enum : int { moving, light, parked = light + frequencies, delayed, scalars = delayed + stages, phase, count };
}
namespace scalar {
enum : int { rest, excitation, transit, cadence, core, count };
}
static constexpr int planes_in(int b) {
    return b < block::scalars ? channels : b == block::scalars ? scalar::count : 1;
}
static constexpr int first_plane(int b) {
    return b == block::phase ? first_plane(b - 1) + scalar::count : b * channels;
}
inline constexpr int plane_count = first_plane(block::phase) + 1;

using Blocks = uint16_t;  // a bit for each
static constexpr Blocks bit(int b) { return Blocks(1 << b); }
inline constexpr Blocks not_vacuum = bit(block::phase) - 1;

// What a site tells its neighbours in one tick. Each kind has 18 planes: plane c is for the neighbour along c.
namespace message {
enum : int { moving, light, verdicts = light + frequencies, drag_rolls, core, count };
}
using Messages = uint8_t;  // a bit for each

inline constexpr int near_layers = 5;  // that hops lead to, from two below to two above

// The messages that a tile has sent.
struct alignas(8) Sent {
    Messages written;  // the planes of the others are all zeros
    Messages towards[near_layers];
};

// The names of `GasSettings` in Python, by which the bindings fill them in.
// clang-format off
#define HOPFLOOM_GAS_SETTINGS(X) \
    X(collisions) X(rest_collides) X(friction) X(friction_density) X(friction_heats) X(reflect_density) X(boil) \
    X(radiate) X(latency) X(capture) X(annihilation) X(decay) X(absorption) X(ablation) X(redshift) X(fusion) \
    X(crossed_fusion) X(fusion_cadence) X(dwell) X(core_capacity) X(scatter) X(scatter_inward) X(spectral_split) \
    X(avoid_crowds) X(seek_crowds) X(clockwork) X(emission_cost) X(kick_cost) X(bind_cost) X(light_blocks) \
    X(light_opens) X(channel_limit) X(arrival_limit) X(boil_limit) X(nucleation) X(blueshift)
// clang-format on

struct Settings {
#define DECLARE(name) int name;
    HOPFLOOM_GAS_SETTINGS(DECLARE)
#undef DECLARE
};

// For each ordered pair of channels, the pairs of the same total velocity, each as often as its weight.
struct Outcomes {
    struct List {
        uint16_t start, size;
    } lists[(channels + 1) * (channels + 1)];
    uint16_t pairs[162 * 162];  // k, and above it l. The weights sum to 162.
};

struct Rules : Settings {
    uint32_t seed;
    int64_t tick;
    bool periodic, open;
    const Outcomes* outcomes;
    int turns[channels];  // the channels in this tick's order
};

struct Account {
    int64_t mass, energy, momentum[3];
};

// What a tick moved, and a census of the state that it left.
struct Tally {
    int64_t present[plane_count];
    int64_t escaped[(1 + frequencies) * channels];  // of the first planes: moving mass and light
    int64_t spent;
    Account exchanged;  // only from a kernel that counts each exchange
};

inline constexpr int max_lanes = 64;

// A kernel's running sums for a `Tally`, a vector for each figure.
struct alignas(64) Sums {
    uint8_t bytes[max_lanes * sizeof(Tally) / sizeof(int64_t)];
};

// Where a site lies in its layer. The bits of `edges` say which hops would cross a side.
namespace mark {
enum : int { edges, odd_x, real, count };
}
static constexpr int edge_bit(int axis, int hop) { return hop ? 1 << (4 * axis + (hop < 0 ? hop + 2 : hop + 1)) : 0; }

// One layer of the box. A tile is as many consecutive sites as the kernel has lanes.
struct LayerJob {
    int tiles, row;
    uint32_t first_site;
    uint8_t* blocks[block::count];  // by tile, plane and lane
    Blocks* held;                   // by tile: a block without its bit is all zeros
    const uint8_t* marks;           // by tile, mark and lane

    // Whole planes of the near layers, each with two rows to spare at either end.
    bool beyond[near_layers];
    const uint8_t* crowds[near_layers];
    uint8_t* messages[near_layers];
    int64_t stride;  // from one plane of messages to the next
    uint8_t* next_crowd;
    Sent* sent;                // by tile
    const Messages* incoming;  // by tile: those that may reach it
};

struct Kernel {
    int lanes;
    bool counts_exchanges;
    void (*send)(const LayerJob&, const Rules&, Sums&);     // steps 1 to 4, and steering
    void (*receive)(const LayerJob&, const Rules&, Sums&);  // the rest of the tick, and then `survey`
    void (*survey)(const LayerJob&, Sums&);                 // finds `held` and `next_crowd`, and counts
    void (*settle)(Sums&, Tally&);                          // adds the sums to the tally, and clears them
};

// clang-format off
namespace reference { Kernel kernel(); }
namespace baseline { Kernel kernel(); }
namespace avx2 { Kernel kernel(); }
namespace avx512 { Kernel kernel(); }
// clang-format on

}  // namespace hopfloom::gas
