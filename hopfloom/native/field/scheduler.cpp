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
    const bool all_live = !stage_.shears && summary.live_count == layout_.tiles;
    const std::pair<TileSet&, const TileSet&> sets[] = {{signals.live, live}, {signals.loaded, summary.loaded}};
    LayerJob job = state_.job(layer, layout_.all_tiles, plane_);
    if (!all_live) {
        for (const auto& [held, wanted] : sets) held.unite(wanted), held.intersect(layout_.all_tiles);
        job.chosen = signals.live.data(), job.near_load = signals.loaded.data();
    }
    int16_t* const start = origin(signals);
    if (signals.any_tense) signals.tense.clear();
    stage_.passes[state_.may_burst].emit(job, rules, edge_crowd_, start, signals.tense.data());

    const Layout::Pattern& pattern = layout_.pattern(layer);
    const int64_t plane = plane_, end = stage_.planes * plane;
    for (const auto [from, to, length] : pattern.row_ends)
        for (int64_t k = 0; k < end; k += plane) start[k + to] = start[k + from];
    for (const auto [from, to, length] : pattern.edge_rows)
        for (int64_t k = 0; k < end; k += plane) std::copy_n(start + k + from, length, start + k + to);
    const auto spread_across_seams = [&](TileSet& set) {
        for (const auto& [word, shift, tiles] : pattern.tile_seams)
            if (const uint64_t bits = set.data()[word] & tiles) set.add_shifted(word, shift, bits);
    };
    for (const auto& [held, wanted] : sets)
        if (!all_live) held.assign(wanted), spread_across_seams(held);
        else if (!signals.all_live) held.fill();
    signals.any_live = any_live, signals.all_live = all_live;
    signals.any_tense = rules.tension && signals.tense.any();
    if (signals.any_tense) spread_across_seams(signals.tense);
}

void Scheduler::update(int s, int layer, const Rules& rules) {
    Signals* const near[3] = {&seen_from(s, layer - 1), &seen_from(s, layer), &seen_from(s, layer + 1)};
    if (!near[0]->any_live && !near[1]->any_live && !near[2]->any_live) return;

    const Layout::Pattern& pattern = layout_.pattern(layer);
    Slab& slab = slabs_[s];
    Summary& summary = state_.summaries[layer];
    const auto reached_from = [&](TileSet Signals::*sources, TileSet& reached) {
        const TileSet &below = near[0]->*sources, &here = near[1]->*sources, &above = near[2]->*sources;
        for (int word = 0; word < reached.words(); ++word) {
            uint64_t bits = 0;
            for (const int shift : pattern.within) bits |= here.shifted(word, shift);
            for (const int shift : pattern.beside) bits |= below.shifted(word, shift) | above.shifted(word, shift);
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
    if (rules.tension && !stage_.shears) {
        const bool any = near[0]->any_tense || near[1]->any_tense || near[2]->any_tense;
        job.near_tension = any ? reached_from(&Signals::tense, slab.near_tension) : outside_.tense.data();
    }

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
