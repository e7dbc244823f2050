// Schedules one stage of a tick: which thread does which layers, and which tiles are skipped.
//
// The state is updated in place. A layer's signals are emitted just before the layer below it is updated, and are kept
// only until the layer above it is, so they stay in cache. Each thread works through a slab of layers. The two faces of
// every slab are emitted beforehand, since the next slab needs them as they were.
#pragma once

#include <array>
#include <vector>

#include "field/state.hpp"

namespace hopfloom {

class Scheduler {
  public:
    Scheduler(State& state, Stage stage);

    // Splits the layers among at most `threads` slabs of about equal work. All allocation happens here.
    void plan(int threads);

    void run(const Rules& rules, Tally& tally);

  private:
    struct Signals {
        std::vector<Words> words;
        TileSet live, loaded;  // where the signals may differ from those of vacuum, and where in more than warmth
        TileSet tense;         // where they show tension
        bool any_live = false, all_live = false, any_tense = false;
    };

    struct alignas(64) Slab {
        int begin = 0, end = 0;
        // Two faces and a ring of two for the inside, each for even and for odd layers, whose edges differ.
        std::array<Signals, 8> signals;
        TileSet chosen, near_load, near_tension;
        Tally tally{};

        Signals& of(int layer) {
            return signals[(layer == begin ? 4 : layer == end - 1 ? 6 : layer & 2) + (layer & 1)];
        }
    };

    Signals outside() const;
    int16_t* origin(Signals& signals) const { return signals.words.data()->at + layout_.margin * tile_nodes; }
    Signals& seen_from(int slab, int layer);
    void emit(Slab& slab, int layer, const Rules& rules);
    void update(int slab, int layer, const Rules& rules);

    State& state_;
    const Layout& layout_;
    const Stage stage_;
    const int16_t edge_crowd_;
    const int64_t plane_;
    Signals outside_;
    std::vector<Slab> slabs_;
    int slab_count_ = 0;
};

}  // namespace hopfloom
