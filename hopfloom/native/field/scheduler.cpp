#include "field/scheduler.hpp"

#include "common/pool.hpp"

namespace hopfloom {
namespace {

constexpr int tiles_per_thread = 256;

}  // namespace

Scheduler::Scheduler(State& state, Stage stage)
    : state_(state),
      layout_(state.layout),
      stage_(stage),
      edge_crowd_(layout_.grid.boundary == Boundary::wall && stage.planes > 1 ? deadlock_signal : 0),
      plane_(int64_t{layout_.tiles + 2 * layout_.margin} * tile_nodes),
      outside_(outside()) {}

Scheduler::Signals Scheduler::outside() const {
    Signals signals{std::vector<Words>(stage_.planes * plane_ / tile_nodes), TileSet(layout_.tiles, layout_.margin)};
    if (edge_crowd_) std::fill_n(signals.words.data()->at + plane_, plane_, edge_crowd_);
    return signals;
}

void Scheduler::plan(int threads) {
    std::vector<int64_t> work;
    for (const Summary& layer : state_.summaries) work.push_back(layer.live_count);
    const std::vector<int> ends = split_layers(work, threads, tiles_per_thread);
    slab_count_ = int(ends.size());
    if (int(slabs_.size()) < slab_count_) slabs_.resize(slab_count_);

    for (int s = 0; s < slab_count_; ++s) {
        Slab& slab = slabs_[s];
        slab.begin = s ? ends[s - 1] : 0, slab.end = ends[s];
        if (!slab.chosen.words()) slab.chosen = TileSet(layout_.tiles);
        for (int layer = slab.begin; layer < slab.end; ++layer) {
            Signals& signals = slab.of(layer);
            if (!signals.words.empty()) continue;
            signals = outside();
            signals.live.unite(layout_.all_tiles);  // so that the first emit replaces the wall with vacuum
            signals.any_live = true;
        }
    }
}

void Scheduler::run(const Rules& rules, Tally& tally) {
    run_parallel(slab_count_, [&](int s) {
        Slab& slab = slabs_[s];
        emit(slab, slab.begin, rules);
        if (slab.end - 1 > slab.begin) emit(slab, slab.end - 1, rules);
    });
    run_parallel(slab_count_, [&](int s) {
        Slab& slab = slabs_[s];
        slab.tally = {};
        for (int layer = slab.begin; layer < slab.end; ++layer) {
            if (layer + 2 < slab.end) emit(slab, layer + 1, rules);
            update(s, layer, rules);
        }
    });
    for (int s = 0; s < slab_count_; ++s) tally += slabs_[s].tally;
}

Scheduler::Signals& Scheduler::seen_from(int s, int layer) {
    if (layer >= slabs_[s].begin && layer < slabs_[s].end) return slabs_[s].of(layer);
    if ((layer < 0 || layer == layout_.layers) && layout_.grid.boundary != Boundary::periodic) return outside_;
    const int neighbor = layer < slabs_[s].begin ? s + slab_count_ - 1 : s + 1;
    return slabs_[neighbor % slab_count_].of((layer + layout_.layers) % layout_.layers);
}

void Scheduler::emit(Slab& slab, int layer, const Rules& rules) {
    Signals& signals = slab.of(layer);
    const Summary& summary = state_.summaries[layer];
    const TileSet& live = summary.live;
    const bool any_live = summary.live_count > 0;
    if (!any_live && !signals.any_live) return;

    // The tiles that were live for the last layer held here are stale, and are written too.
    signals.live.unite(live);
    signals.live.intersect(layout_.all_tiles);
    int16_t* const start = origin(signals);
    stage_.passes[state_.may_burst].emit(state_.job(layer, signals.live, plane_), rules, edge_crowd_, start);
    signals.live.clear();
    signals.live.unite(live);
    signals.any_live = any_live;

    const Layout::Pattern& pattern = layout_.pattern(layer);
    for (int16_t* plane = start; plane < start + stage_.planes * plane_; plane += plane_) {
        for (const Layout::Seam& seam : pattern.row_ends) plane[seam.to] = plane[seam.from];
        for (const Layout::Seam& seam : pattern.edge_rows) std::copy_n(plane + seam.from, seam.length, plane + seam.to);
    }
    const auto wake_across = [&](const std::vector<Layout::Seam>& seams) {
        for (const Layout::Seam& seam : seams)
            if (live.has(tile_of(seam.from))) signals.live.add(tile_of(seam.to));
    };
    if (summary.live_count < layout_.tiles) wake_across(pattern.row_ends), wake_across(pattern.edge_rows);
    else signals.live.fill();
}

void Scheduler::update(int s, int layer, const Rules& rules) {
    Signals* const near[3] = {&seen_from(s, layer - 1), &seen_from(s, layer), &seen_from(s, layer + 1)};
    if (!near[0]->any_live && !near[1]->any_live && !near[2]->any_live) return;

    const Layout::Pattern& pattern = layout_.pattern(layer);
    TileSet& awake = slabs_[s].chosen;
    Summary& summary = state_.summaries[layer];
    const bool full = summary.live_count == layout_.tiles;
    if (!full) {
        awake = summary.live;
        for (const Layout::Hop& hop : pattern.tile_hops) awake.unite_shifted(near[hop.layer + 1]->live, hop.offset);
        awake.intersect(layout_.all_tiles);
        summary.touched.unite(awake);
    }

    const int16_t* around[max_degree];
    std::transform(pattern.hops.begin(), pattern.hops.end(), around,
                   [&](const Layout::Hop& hop) { return origin(*near[hop.layer + 1]) + hop.offset; });
    const LayerJob job = state_.job(layer, full ? layout_.all_tiles : awake, plane_);
    Tally& tally = summary.census.emplace();
    summary.live_count = stage_.passes[state_.may_burst].update(job, rules, around, summary.live.data(), tally);
    slabs_[s].tally += tally;
}

}  // namespace hopfloom
