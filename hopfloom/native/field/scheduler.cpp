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
      edge_crowd_(layout_.grid.boundary == Boundary::wall && !stage.shears ? deadlock_signal : 0),
      plane_(int64_t{layout_.tiles + 2 * layout_.margin} * tile_nodes),
      outside_(outside()) {}

Scheduler::Signals Scheduler::outside() const {
    const TileSet none(layout_.tiles, layout_.margin);
    const int planes = stage_.shears ? 1 : 4;  // a kernel loads a whole signal, even the fields that it does not use
    Signals signals{std::vector<Words>(planes * plane_ / tile_nodes), none, none, none};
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
        if (!slab.chosen.words()) slab.chosen = slab.near_load = slab.near_tension = TileSet(layout_.tiles);
        for (int layer = slab.begin; layer < slab.end; ++layer) {
            Signals& signals = slab.of(layer);
            if (!signals.words.empty()) continue;
            signals = outside();
            signals.live.fill(), signals.loaded.fill();  // so that the first emit replaces the wall with vacuum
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
    const TileSet& live = stage_.shears ? summary.owing : summary.live;
    const bool any_live = stage_.shears ? live.any() : summary.live_count > 0;
    if (!any_live && !signals.any_live) return;

    // The tiles that were live for the last layer held here are stale, and are written too.
    const std::pair<TileSet&, const TileSet&> sets[] = {{signals.live, live}, {signals.loaded, summary.loaded}};
    for (const auto& [held, wanted] : sets) held.unite(wanted), held.intersect(layout_.all_tiles);
    int16_t* const start = origin(signals);
    LayerJob job = state_.job(layer, signals.live, plane_);
    job.near_load = signals.loaded.data();
    if (rules.tension) signals.tense.clear();
    stage_.passes[state_.may_burst].emit(job, rules, edge_crowd_, start, signals.tense.data());
    for (const auto& [held, wanted] : sets) held.assign(wanted);
    signals.any_live = any_live;

    const Layout::Pattern& pattern = layout_.pattern(layer);
    for (int16_t* plane = start; plane < start + stage_.planes * plane_; plane += plane_) {
        for (const Layout::Seam& seam : pattern.row_ends) plane[seam.to] = plane[seam.from];
        for (const Layout::Seam& seam : pattern.edge_rows) std::copy_n(plane + seam.from, seam.length, plane + seam.to);
    }
    const auto spread_across_seams = [&](TileSet& set) {
        if (!set.any()) return;
        for (const auto& [word, shift, tiles] : pattern.tile_seams)
            set.add_shifted(word, shift, set.data()[word] & tiles);
    };
    if (!stage_.shears && summary.live_count == layout_.tiles) signals.live.fill(), signals.loaded.fill();
    else spread_across_seams(signals.live), spread_across_seams(signals.loaded);
    if (rules.tension) spread_across_seams(signals.tense);
}

void Scheduler::update(int s, int layer, const Rules& rules) {
    Signals* const near[3] = {&seen_from(s, layer - 1), &seen_from(s, layer), &seen_from(s, layer + 1)};
    if (!near[0]->any_live && !near[1]->any_live && !near[2]->any_live) return;

    const Layout::Pattern& pattern = layout_.pattern(layer);
    Slab& slab = slabs_[s];
    Summary& summary = state_.summaries[layer];
    const auto reached_from = [&](TileSet Signals::*sources, TileSet& reached) {
        const TileSet* const sets[3] = {&(near[0]->*sources), &(near[1]->*sources), &(near[2]->*sources)};
        for (int word = 0; word < reached.words(); ++word) {
            uint64_t bits = 0;
            for (const Layout::Hop& hop : pattern.tile_hops) bits |= sets[hop.layer + 1]->shifted(word, hop.offset);
            reached.data()[word] = bits & layout_.all_tiles.data()[word];
        }
        return reached.data();
    };
    LayerJob job = state_.job(layer, layout_.all_tiles, plane_);
    if (stage_.shears || summary.live_count < layout_.tiles) {
        job.chosen = reached_from(&Signals::live, slab.chosen);
        if (!stage_.shears) job.near_load = reached_from(&Signals::loaded, slab.near_load);
        summary.touched.unite(slab.chosen);
    }
    if (rules.tension && !stage_.shears) job.near_tension = reached_from(&Signals::tense, slab.near_tension);

    const int16_t* around[max_degree];
    std::transform(pattern.hops.begin(), pattern.hops.end(), around,
                   [&](const Layout::Hop& hop) { return origin(*near[hop.layer + 1]) + hop.offset; });
    const Marks marks{summary.live.data(), summary.loaded.data(), summary.owing.data()};
    Tally tally{};
    summary.live_count = stage_.passes[state_.may_burst].update(job, rules, around, marks, tally);
    if (!stage_.shears) summary.census = tally;
    else if (summary.census) *summary.census += tally;
    slab.tally += tally;
}

}  // namespace hopfloom
