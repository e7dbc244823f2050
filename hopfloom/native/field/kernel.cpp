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

// Sums over some tiles, which it adds to a tally.
class Counter {
  public:
    static constexpr int most_words = 16;  // of 64 tiles each; more would overflow its lanes

    HOPFLOOM_INLINE void book(const Outcome<Lanes>& outcome) {
        lost_ += add_signed_pairs(outcome.lost);
        net_sent_ += add_signed_pairs(outcome.net_sent);
        unwound_ += outcome.unwound;
    }

    HOPFLOOM_INLINE void count(const Node<Lanes>& node) {
        present_ += add_signed_pairs(node.occupancy());
        live_ += min(node.occupancy(), Lanes{} + 1);
        count_heat(node.heat);
    }

    HOPFLOOM_INLINE void count_heat(Lanes heat) {
        heat_ += add_signed_pairs(heat + INT16_MIN);
        peak_ = max(peak_, heat + INT16_MIN);
        nodes_ += lane_count;
    }

    // Takes back an earlier count, apart from its peak.
    HOPFLOOM_INLINE void uncount(const Node<Lanes>& node) {
        present_ -= add_signed_pairs(node.occupancy());
        live_ -= min(node.occupancy(), Lanes{} + 1);
        heat_ -= add_signed_pairs(node.heat + INT16_MIN);
        nodes_ -= lane_count;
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

// Calls visit(word, counter) for each word of the job that has a chosen tile, and adds what it counts to the tally.
template <class Visit>
HOPFLOOM_INLINE void count_words(const LayerJob& job, Tally& tally, Visit visit) {
    for (int first = 0; first < job.chosen_words; first += Counter::most_words) {
        Counter counter;
        bool counted = false;
        for (int word = first; word < job.chosen_words && word < first + Counter::most_words; ++word)
            if (job.chosen[word]) visit(word, counter), counted = true;
        if (counted) counter.add_to(tally);
    }
}

template <class Visit>
HOPFLOOM_INLINE void for_each_vector(uint64_t tiles, int word, Visit visit) {
    for (uint64_t left = tiles; left; left &= left - 1)
        for (int lane = 0; lane < tile_nodes; lane += lane_count) visit(64 * word + __builtin_ctzll(left), lane);
}

HOPFLOOM_INLINE uint64_t bit_if_any(Lanes values, int64_t tile) { return uint64_t{any(values)} << (tile & 63); }

template <class Lattice, bool Tension, bool Bursts>
[[gnu::flatten]] void emit(const LayerJob& layer, const Rules& rules, int16_t edge_crowd, int16_t* signals,
                           uint64_t* tense) {
    const LayerJob job = layer;
    const Law<Lattice, Tension, Bursts, Lanes> law(rules);
    for (int word = 0; word < job.chosen_words; ++word) {
        uint64_t found = 0;
        for_each_vector(job.near_load[word], word, [&](int64_t tile, int lane) {
            const Node<Lanes> node = load_node(job.tiles[tile], lane);
            const auto signal = law.signal(node);
            if constexpr (Tension) found |= bit_if_any(law.strain(node) | node.tension, tile);
            int16_t* at = signals + tile * tile_nodes + lane;
            store(at, signal.beam);
            store(at + job.plane, signal.crowd | (~load(job.real[tile].at + lane) & edge_crowd));
            store(at + 2 * job.plane, signal.warmth);
            if constexpr (Tension) store(at + 3 * job.plane, signal.pull);
        });
        if constexpr (Tension) tense[word] = found;
        for_each_vector(job.chosen[word] & ~job.near_load[word], word, [&](int64_t tile, int lane) {
            const Lanes warmth = law.heat_share(load(job.tiles[tile].heat.at + lane));
            store(signals + 2 * job.plane + tile * tile_nodes + lane, warmth);
        });
    }
}

// What becomes of 64 tiles in an update.
struct Findings {
    uint64_t warm = 0, loaded = 0, owing = 0;
};

// Applies the whole law to the `busy` tiles, and to those of the `empty` ones that matter or tension reaches.
// Returns the tiles that it did.
template <class Lattice, bool Tension, bool Bursts>
HOPFLOOM_INLINE uint64_t update_busy(const Law<Lattice, Tension, Bursts, Lanes>& law, const LayerJob& job,
                                     const int16_t* const* ports, int word, uint64_t busy, uint64_t empty,
                                     Findings& found, Counter& counter) {
    const auto around = [&](int64_t tile, int lane) { return Around{ports, tile * tile_nodes + lane, job.plane}; };
    for_each_vector(empty, word,
                    [&](int64_t tile, int lane) { busy |= bit_if_any(law.disturbance(around(tile, lane)), tile); });
    for (uint64_t left = busy; left;) {
        Inflow<Lanes> inflows[batch_tiles * tile_nodes / lane_count], *inflow = inflows;
        uint64_t batch = left;
        for (int k = 0; k < batch_tiles && left; ++k) left &= left - 1;
        batch ^= left;
        for_each_vector(batch, word, [&](int64_t tile, int lane) {
            *inflow++ =
                law.gather(load_node(job.tiles[tile], lane), load(job.real[tile].at + lane), around(tile, lane));
        });
        inflow = inflows;
        for_each_vector(batch, word, [&](int64_t tile, int lane) {
            if (lane == 0) prefetch(job.upcoming[tile]);
            const auto outcome = law.settle(load_node(job.tiles[tile], lane), *inflow++);
            const Node<Lanes>& node = outcome.node;
            store_node(job.tiles[tile], lane, node);
            counter.book(outcome);
            counter.count(node);
            if (any(node.occupancy() | (Tension ? node.tension : Lanes{}))) found.loaded |= uint64_t{1} << (tile & 63);
            else found.warm |= bit_if_any(node.heat ^ vacuum_heat, tile);
            if constexpr (Tension) {
                store(job.owed[tile].at + lane, outcome.owed);
                found.owing |= bit_if_any(outcome.owed & 255, tile);
            }
        });
    }
    return busy;
}

// A tile takes the shortest of three ways that is exact for it: the whole law near tension, the law without tension
// elsewhere, and only the spread of heat where there is no matter, as around a thin strand.
template <class Lattice, bool Tension, bool Bursts>
[[gnu::flatten]] int update(const LayerJob& layer, const Rules& rules, const int16_t* const* ports, Marks marks,
                            Tally& tally) {
    const LayerJob job = layer;
    const Law<Lattice, Tension, Bursts, Lanes> tense_law(rules);
    const Law<Lattice, false, Bursts, Lanes> law(rules);
    int live_count = 0;
    count_words(job, tally, [&](int word, Counter& counter) {
        Findings found;
        const uint64_t busy = marks.loaded[word], empty = job.near_load[word] & ~busy;
        const uint64_t tense = Tension ? job.near_tension[word] : 0;
        const uint64_t done = update_busy(tense_law, job, ports, word, busy & tense, empty & tense, found, counter) |
                              update_busy(law, job, ports, word, busy & ~tense, empty & ~tense, found, counter);
        for_each_vector(job.chosen[word] & ~done, word, [&](int64_t tile, int lane) {
            int16_t* const at = job.tiles[tile].heat.at + lane;
            __builtin_prefetch(&job.upcoming[tile].heat, 1, 2);
            const Around around{ports, tile * tile_nodes + lane, job.plane};
            const Lanes heat = law.idle_heat(load(at), load(job.real[tile].at + lane), around);
            store(at, heat);
            counter.count_heat(heat);
            found.warm |= bit_if_any(heat ^ vacuum_heat, tile);
        });
        marks.live[word] = found.warm | found.loaded, marks.loaded[word] = found.loaded;
        marks.owing[word] = found.owing;
        live_count += __builtin_popcountll(marks.live[word]);
    });
    return live_count;
}

void emit_owed(const LayerJob& job, const Rules&, int16_t, int16_t* signals, uint64_t*) {
    for (int word = 0; word < job.chosen_words; ++word)
        for_each_vector(job.chosen[word], word, [&](int64_t tile, int lane) {
            store(signals + tile * tile_nodes + lane, load(job.owed[tile].at + lane));
            store(job.owed[tile].at + lane, Lanes{});
        });
}

template <class Lattice>
[[gnu::flatten]] int shear(const LayerJob& layer, const Rules& rules, const int16_t* const* ports, Marks marks,
                           Tally& tally) {
    const LayerJob job = layer;
    const Law<Lattice, false, false, Lanes> law(rules);
    const auto around = [&](int64_t tile, int lane) { return Around{ports, tile * tile_nodes + lane, 0}; };
    count_words(job, tally, [&](int word, Counter& counter) {
        uint64_t paid = 0;  // few of the tiles near one that owes are owed anything
        for_each_vector(job.chosen[word], word,
                        [&](int64_t tile, int lane) { paid |= bit_if_any(law.disturbance(around(tile, lane)), tile); });
        uint64_t loaded = 0;
        for_each_vector(paid, word, [&](int64_t tile, int lane) {
            const Node<Lanes> node = load_node(job.tiles[tile], lane);
            const auto outcome = law.shear(node, load(job.real[tile].at + lane), around(tile, lane));
            store_node(job.tiles[tile], lane, outcome.node);
            counter.book(outcome);
            counter.count(outcome.node), counter.uncount(node);
            loaded |= bit_if_any(outcome.node.buffer, tile);
        });
        marks.live[word] |= loaded, marks.loaded[word] |= loaded;
    });
    int live_count = 0;
    for (int word = 0; word < job.chosen_words; ++word) live_count += __builtin_popcountll(marks.live[word]);
    return live_count;
}

[[gnu::flatten]] void census(const LayerJob& job, Tally& tally) {
    count_words(job, tally, [&](int word, Counter& counter) {
        for_each_vector(job.chosen[word], word,
                        [&](int64_t tile, int lane) { counter.count(load_node(job.tiles[tile], lane)); });
    });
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
    {3, false, {pass<Lattice, false, false>, pass<Lattice, false, true>}},
    {4, false, {pass<Lattice, true, false>, pass<Lattice, true, true>}},
    {1, true, {{emit_owed, shear<Lattice>}, {emit_owed, shear<Lattice>}}},
    census,
    flow<Lattice>,
};

}  // namespace

Kernel field_kernel(int degree) {
    return degree == Hex6::degree ? kernel<Hex6> : degree == Oct8::degree ? kernel<Oct8> : kernel<Fcc12>;
}

}  // namespace hopfloom::HOPFLOOM_ISA
