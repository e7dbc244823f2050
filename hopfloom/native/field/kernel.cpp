// Runs the law over the tiles of a layer. Compiled once per instruction set, so it uses nothing from outside
// that set's namespace but plain data.
#include "field/kernel.hpp"

#include "field/law.hpp"

namespace hopfloom::HOPFLOOM_ISA {
namespace {

// Gathering for a batch and then settling it gives two short loops, whose turns the processor overlaps.
constexpr int batch_tiles = 16;

HOPFLOOM_INLINE void prefetch(const Tile& tile) {
    __builtin_prefetch(&tile.matter, 1, 2);
    __builtin_prefetch(&tile.motion, 1, 2);
    __builtin_prefetch(&tile.heat, 1, 2);
}

HOPFLOOM_INLINE Pairs add_unsigned_pairs(Unsigned a) { return (Pairs(a) & 0xFFFF) + Pairs(UnsignedPairs(a) >> 16); }

HOPFLOOM_INLINE Node<Lanes> load_node(const Tile& tile, int lane) {
    const Lanes matter = load(tile.matter.at + lane), motion = load(tile.motion.at + lane);
    return {matter & 255, motion & 255, divide<256>(matter), divide<256>(motion), load(tile.heat.at + lane)};
}

HOPFLOOM_INLINE void store_node(Tile& tile, int lane, const Node<Lanes>& node) {
    store(tile.matter.at + lane, node.quanta | node.buffer << 8);
    store(tile.motion.at + lane, node.spin | node.tension << 8);
    store(tile.heat.at + lane, node.heat);
}

// The signals around the nodes from `index` on.
struct Around {
    const int16_t* const* ports;
    int64_t index, plane;

    HOPFLOOM_INLINE Signal<Lanes> operator()(int port) const {
        const int16_t* at = ports[port] + index;
        // Unaligned loads are what limits the kernel, so the crowd, which is used twice, is held in a register.
        return {load(at), opaque(load(at + plane)), load(at + 2 * plane), load(at + 3 * plane)};
    }
};

// Sums over at most 64 tiles, which 32-bit lanes can hold.
class Counter {
  public:
    HOPFLOOM_INLINE void book(const Outcome<Lanes>& outcome) {
        lost_ += add_signed_pairs(outcome.lost);
        net_sent_ += add_signed_pairs(outcome.net_sent);
        unwound_ += outcome.unwound;
    }

    HOPFLOOM_INLINE void count(const Node<Lanes>& node) {
        present_ += add_signed_pairs(node.occupancy());
        live_ += min(node.occupancy(), Lanes{} + 1);
        heat_ += add_signed_pairs(node.heat + INT16_MIN);
        peak_ = max(peak_, node.heat + INT16_MIN);
        nodes_ += lane_count;
    }

    HOPFLOOM_INLINE void add_to(Tally& tally) const {
        tally.thermalized += total(lost_);
        tally.escaped += total(net_sent_);  // what was sent and reached no node
        tally.unwound += total(add_signed_pairs(unwound_));
        tally.present += total(present_);
        tally.live += total(add_signed_pairs(live_));
        tally.excess_heat += total(heat_) + nodes_ * (-INT16_MIN - vacuum_heat);
        if (const int peak = largest(peak_) - INT16_MIN; peak > tally.peak_heat) tally.peak_heat = peak;
    }

  private:
    Pairs lost_{}, net_sent_{}, present_{}, heat_{};
    Lanes unwound_{}, live_{}, peak_ = Lanes{} + INT16_MIN;  // heat is counted from the least signed value
    int nodes_ = 0;
};

template <class Visit>
HOPFLOOM_INLINE void for_each_vector(uint64_t tiles, int word, Visit visit) {
    for (uint64_t left = tiles; left; left &= left - 1)
        for (int lane = 0; lane < tile_nodes; lane += lane_count) visit(64 * word + __builtin_ctzll(left), lane);
}

// Zero where a node is a fixed point that sends no signal. An empty node may keep its spin.
template <bool Tension>
HOPFLOOM_INLINE Lanes activity(const Node<Lanes>& node) {
    return node.occupancy() | (node.heat ^ vacuum_heat) | (Tension ? node.tension : Lanes{});
}

template <class Lattice, bool Tension, bool Bursts>
[[gnu::flatten]] void emit(const LayerJob& layer, const Rules& rules, int16_t edge_crowd, int16_t* signals) {
    const LayerJob job = layer;
    const Law<Lattice, Tension, Bursts, Lanes> law(rules);
    for (int word = 0; word < job.chosen_words; ++word)
        for_each_vector(job.chosen[word], word, [&](int64_t tile, int lane) {
            const auto signal = law.signal(load_node(job.tiles[tile], lane));
            int16_t* at = signals + tile * tile_nodes + lane;
            store(at, signal.beam);
            store(at + job.plane, signal.crowd | (~load(job.real[tile].at + lane) & edge_crowd));
            store(at + 2 * job.plane, signal.warmth);
            if constexpr (Tension) store(at + 3 * job.plane, signal.pull);
        });
}

// Which of some quiet tiles a neighbour sends anything to. A live tile wakes all the tiles that its ports reach, but a
// thin strand really reaches few of them.
template <class Lattice, bool Tension>
HOPFLOOM_INLINE uint64_t stirred(uint64_t quiet, int word, const int16_t* const* around, int64_t plane) {
    uint64_t found = 0;
    for_each_vector(quiet, word, [&](int64_t tile, int lane) {
        Lanes shares{}, warmth{};
#pragma GCC unroll 12
        for (int p = 0; p < Lattice::degree; ++p) {
            const int16_t* at = around[p] + tile * tile_nodes + lane;
            shares |= load(at) | (Tension ? load(at + 3 * plane) : Lanes{});
            warmth |= load(at + 2 * plane);
        }
        found |= uint64_t{any((shares & 255) | warmth)} << (tile & 63);
    });
    return found;
}

template <class Lattice, bool Tension, bool Bursts>
[[gnu::flatten]] int update(const LayerJob& layer, const Rules& rules, const int16_t* const* around, uint64_t* live,
                            Tally& tally) {
    const LayerJob job = layer;
    const Law<Lattice, Tension, Bursts, Lanes> law(rules);
    int live_count = 0;
    for (int word = 0; word < job.chosen_words; ++word) {
        const uint64_t quiet = job.chosen[word] & ~live[word];
        const uint64_t awake = live[word] | stirred<Lattice, Tension>(quiet, word, around, job.plane);
        if (!awake) continue;
        Counter counter;
        uint64_t active = 0;
        for (int first = 0; first < 64; first += batch_tiles) {
            const uint64_t batch = awake & (~uint64_t{0} >> (64 - batch_tiles)) << first;
            Inflow<Lanes> inflows[batch_tiles * tile_nodes / lane_count], *inflow = inflows;
            for_each_vector(batch, word, [&](int64_t tile, int lane) {
                *inflow++ = law.gather(load_node(job.tiles[tile], lane), load(job.real[tile].at + lane),
                                       Around{around, tile * tile_nodes + lane, job.plane});
            });
            inflow = inflows;
            for_each_vector(batch, word, [&](int64_t tile, int lane) {
                if (lane == 0) prefetch(job.upcoming[tile]);
                const auto outcome = law.settle(load_node(job.tiles[tile], lane), *inflow++);
                store_node(job.tiles[tile], lane, outcome.node);
                counter.book(outcome);
                if constexpr (Tension) store(job.owed[tile].at + lane, outcome.owed);
                else counter.count(outcome.node);
                active |= uint64_t{any(activity<Tension>(outcome.node))} << (tile & 63);
            });
        }
        live[word] = active;
        live_count += __builtin_popcountll(active);
        counter.add_to(tally);
    }
    return live_count;
}

void emit_owed(const LayerJob& job, const Rules&, int16_t, int16_t* signals) {
    for (int word = 0; word < job.chosen_words; ++word)
        for_each_vector(job.chosen[word], word, [&](int64_t tile, int lane) {
            store(signals + tile * tile_nodes + lane, load(job.owed[tile].at + lane));
            store(job.owed[tile].at + lane, Lanes{});
        });
}

template <class Lattice>
[[gnu::flatten]] int shear(const LayerJob& layer, const Rules& rules, const int16_t* const* around, uint64_t* live,
                           Tally& tally) {
    const LayerJob job = layer;
    const Law<Lattice, true, false, Lanes> law(rules);
    int live_count = 0;
    for (int word = 0; word < job.chosen_words; ++word) {
        if (!job.chosen[word]) continue;
        Counter counter;
        uint64_t active = 0;
        for_each_vector(job.chosen[word], word, [&](int64_t tile, int lane) {
            const auto outcome = law.shear(load_node(job.tiles[tile], lane), load(job.real[tile].at + lane),
                                           Around{around, tile * tile_nodes + lane, 0});
            store_node(job.tiles[tile], lane, outcome.node);
            counter.book(outcome);
            counter.count(outcome.node);
            active |= uint64_t{any(activity<true>(outcome.node))} << (tile & 63);
        });
        live[word] = active;
        live_count += __builtin_popcountll(active);
        counter.add_to(tally);
    }
    return live_count;
}

void census(const LayerJob& job, Tally& tally) {
    for (int word = 0; word < job.chosen_words; ++word) {
        if (!job.chosen[word]) continue;
        Counter counter;
        for_each_vector(job.chosen[word], word,
                        [&](int64_t tile, int lane) { counter.count(load_node(job.tiles[tile], lane)); });
        counter.add_to(tally);
    }
}

template <class Lattice>
[[gnu::flatten]] void flow(const LayerJob& job, int64_t* by_port) {
    for (int word = 0; word < job.chosen_words; ++word) {
        if (!job.chosen[word]) continue;
        Unsigned sums[Lattice::degree]{};  // at most 256 vectors of 255
        for_each_vector(job.chosen[word], word, [&](int64_t tile, int lane) {
            const Node<Lanes> node = load_node(job.tiles[tile], lane);
#pragma GCC unroll 12
            for (int p = 0; p < Lattice::degree; ++p)
                sums[p] += Unsigned(node.spin == int16_t(p + 1) ? node.quanta : Lanes{});
        });
        for (int p = 0; p < Lattice::degree; ++p) by_port[p] += total(add_unsigned_pairs(sums[p]));
    }
}

template <class Lattice, bool Tension, bool Bursts>
constexpr Pass pass = {emit<Lattice, Tension, Bursts>, update<Lattice, Tension, Bursts>};

template <class Lattice>
constexpr Kernel kernel = {
    {3, {pass<Lattice, false, false>, pass<Lattice, false, true>}},
    {4, {pass<Lattice, true, false>, pass<Lattice, true, true>}},
    {1, {{emit_owed, shear<Lattice>}, {emit_owed, shear<Lattice>}}},
    census,
    flow<Lattice>,
};

}  // namespace

Kernel field_kernel(int degree) {
    return degree == Hex6::degree ? kernel<Hex6> : degree == Oct8::degree ? kernel<Oct8> : kernel<Fcc12>;
}

}  // namespace hopfloom::HOPFLOOM_ISA
