// Schedules a tick: which thread does which layers, and which tiles are skipped.
//
// The state is updated in place. A layer sends its messages just before the layer two below it receives, and they are
// kept only until the layer two above it has, so they stay in cache. Each thread works through a slab of layers. The
// two layers at each face of a slab send beforehand, since the next slab needs them.
#pragma once

#include "gas/state.hpp"

namespace hopfloom::gas {

// `dense` visits every tile near a layer in use, and `sparse` only those in use or within a hop of one.
enum class Schedule { dense, sparse, automatic };

class Scheduler {
  public:
    Scheduler(State& state, Kernel kernel, Schedule schedule, int threads);

    Tally run(const Rules& rules);

  private:
    struct alignas(64) Outbox {
        uint8_t* planes;
        std::vector<Sent> sent;  // by tile
        Messages any = 0, prepared = 0;
    };

    struct Slab {
        Sums sums{};
        int begin = 0, end = 0;
        std::vector<Messages> incoming;
    };

    struct alignas(64) Layer {
        Outbox* outbox = nullptr;
        int tiles_in_use = 0, work = 0;
        bool crowded[2]{};  // whether each of its two planes of crowds may hold anything
    };

    void survey_edits();
    void plan();
    void prepare_outboxes();
    LayerJob job(int layer);
    uint8_t* crowds(int layer, int which) const;
    void send(Slab& slab, int layer, const Rules& rules);
    void receive(Slab& slab, int layer, const Rules& rules);
    bool find_incoming(Slab& slab, int layer);

    // Calls `work` to fill in one of the layer's planes of crowds, and then estimates the layer's cost for the planner.
    template <class Work>
    void recount(int layer, int which, Work work);

    // The layer so many above another, or -1 beyond the box.
    int above(int layer, int rise) const;

    State& state_;
    const Layout& layout_;
    const Kernel kernel_;
    const Schedule schedule_;
    std::array<std::vector<std::vector<int>>, 2> reach_;
    std::vector<Slab> slabs_;
    std::vector<Outbox> outboxes_;
    std::vector<Layer> layers_;
    ZeroPages messages_, crowds_;
    int slab_count_ = 1, now_ = 0;  // `now_` is the plane of crowds that holds for this tick
};

}  // namespace hopfloom::gas
