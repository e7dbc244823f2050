#include "gas/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/pool.hpp"

namespace hopfloom::gas {
namespace {

constexpr int face = 2, ring = near_layers, outboxes_per_slab = 2 * face + ring;

constexpr int blocks_per_thread = 150;

}  // namespace

Scheduler::Scheduler(State& state, Kernel kernel, Schedule schedule, int threads)
    : state_(state),
      layout_(state.layout),
      kernel_(kernel),
      schedule_(schedule),
      slabs_(std::min(threads, layout_.layers)),
      outboxes_(std::min<size_t>(layout_.layers, slabs_.size() * outboxes_per_slab)),
      layers_(layout_.layers),
      messages_(outboxes_.size() * message::count * channels * layout_.stride),
      crowds_(2 * layout_.layers * layout_.stride) {
    if (schedule != Schedule::dense) reach_ = {layout_.reach(0), layout_.reach(1)};
    for (Slab& slab : slabs_) slab.incoming.resize(layout_.tiles);
    for (size_t k = 0; k < outboxes_.size(); ++k) {
        outboxes_[k].planes = messages_.data() + k * message::count * channels * layout_.stride + layout_.margin;
        outboxes_[k].sent.resize(layout_.tiles);
    }
}

Tally Scheduler::run(const Rules& rules) {
    survey_edits();
    plan();
    prepare_outboxes();
    run_parallel(slab_count_, [&](int s) {
        Slab& slab = slabs_[s];
        for (int layer = slab.begin; layer < slab.end; ++layer)
            if (layer < slab.begin + face || layer >= slab.end - face) send(slab, layer, rules);
    });
    run_parallel(slab_count_, [&](int s) {
        Slab& slab = slabs_[s];
        for (int layer = slab.begin; layer < slab.end; ++layer) {
            if (layer + face < slab.end - face) send(slab, layer + face, rules);
            receive(slab, layer, rules);
        }
    });
    now_ ^= 1;
    Tally tally{};
    for (int s = 0; s < slab_count_; ++s) kernel_.settle(slabs_[s].sums, tally);
    return tally;
}

template <class Work>
void Scheduler::recount(int layer, int which, Work work) {
    Layer& own = layers_[layer];
    LayerJob todo = job(layer);
    todo.next_crowd = crowds(layer, which);
    if (own.crowded[which]) std::fill_n(todo.next_crowd - layout_.margin, layout_.stride, 0);
    own.crowded[which] = work(todo);
    own.tiles_in_use = own.work = 0;
    if (!own.crowded[which]) return;

    layout_.wrap_rows(todo.next_crowd, 2), layout_.wrap_rows(todo.next_crowd, -2);
    int tiles = 0, blocks = 0;
    for (int tile = 0; tile < layout_.tiles; ++tile) {
        const Blocks held = todo.held[tile] & not_vacuum;
        tiles += held != 0;
        for (int b = 0; b < block::phase; ++b) blocks += held >> b & 1;
    }
    own.tiles_in_use = tiles, own.work = tiles + blocks;
}

void Scheduler::survey_edits() {
    bool surveyed = false;
    for (int layer = 0; layer < layout_.layers; ++layer) {
        if (!std::exchange(state_.edited[layer], false)) continue;
        recount(layer, now_,
                [&](const LayerJob& todo) { return kernel_.survey(todo, slabs_[0].sums), surveyed = true; });
    }
    if (!surveyed) return;
    Tally unused{};  // an edit keeps the totals itself
    kernel_.settle(slabs_[0].sums, unused);
}

void Scheduler::plan() {
    std::vector<int64_t> work;
    for (const Layer& layer : layers_) work.push_back(layer.work);
    const std::vector<int> ends = split_layers(work, int(slabs_.size()), blocks_per_thread);
    slab_count_ = int(ends.size());

    Outbox* unused = outboxes_.data();
    for (int s = 0; s < slab_count_; ++s) {
        Slab& slab = slabs_[s];
        slab.begin = s ? ends[s - 1] : 0, slab.end = ends[s];
        const int length = slab.end - slab.begin, needed = std::min(length, outboxes_per_slab);
        for (int k = 0; k < length; ++k) {
            const int slot = k < face ? k : k >= length - face ? k - length + needed : face + (k - face) % ring;
            layers_[slab.begin + k].outbox = unused + slot;
        }
        unused += needed;
    }
}

// A kind of message that one layer sends is soon read from every outbox, and written to most.
void Scheduler::prepare_outboxes() {
    Messages in_use = 0;
    for (const Outbox& outbox : outboxes_) in_use |= outbox.any;
    const size_t bytes = channels * layout_.stride;
    for (const Layer& layer : layers_) {
        Outbox& outbox = *layer.outbox;
        const size_t start = outbox.planes - layout_.margin - messages_.data();
        for (unsigned fresh = in_use & ~outbox.prepared; fresh; fresh &= fresh - 1)
            messages_.prepare(start + std::countr_zero(fresh) * bytes, bytes);
        outbox.prepared |= in_use;
    }
}

int Scheduler::above(int layer, int rise) const {
    const int other = layer + rise;
    if (other >= 0 && other < layout_.layers) return other;
    return layout_.grid.boundary == Boundary::periodic ? (other + layout_.layers) % layout_.layers : -1;
}

uint8_t* Scheduler::crowds(int layer, int which) const {
    return crowds_.data() + (2 * layer + which) * layout_.stride + layout_.margin;
}

LayerJob Scheduler::job(int layer) {
    LayerJob job = state_.job(layer);
    for (int k = 0; k < ring; ++k) {
        const int other = above(layer, k - face);
        job.beyond[k] = other < 0;
        const int source = other < 0 ? layer : other;  // what is read beyond the box is masked
        job.crowds[k] = crowds(source, now_);
        if (const Outbox* outbox = layers_[source].outbox) job.messages[k] = outbox->planes;
    }
    if (Outbox* outbox = layers_[layer].outbox) job.sent = outbox->sent.data();
    return job;
}

void Scheduler::send(Slab& slab, int layer, const Rules& rules) {
    Outbox& outbox = *layers_[layer].outbox;
    if (!layers_[layer].tiles_in_use && !outbox.any) return;
    kernel_.send(job(layer), rules, slab.sums);

    Messages any = 0;
    for (const Sent& sent : outbox.sent) any |= sent.written;
    for (unsigned changed = std::exchange(outbox.any, any) | any; changed; changed &= changed - 1) {
        uint8_t* const planes = outbox.planes + std::countr_zero(changed) * channels * layout_.stride;
        for (int c = 0; c < channels; ++c) layout_.wrap_rows(planes + c * layout_.stride, velocity[c][1]);
    }
}

// False if nothing can reach the layer.
bool Scheduler::find_incoming(Slab& slab, int layer) {
    std::array<const Outbox*, ring> near{};
    Messages any = 0;
    for (int k = 0; k < ring; ++k)
        if (const int other = above(layer, k - face); other >= 0) any |= (near[k] = layers_[other].outbox)->any;

    const bool mostly_in_use = 4 * layers_[layer].tiles_in_use > 3 * layout_.tiles;
    const bool dense = schedule_ == Schedule::dense || (schedule_ == Schedule::automatic && mostly_in_use);
    Messages* const incoming = slab.incoming.data();
    std::fill_n(incoming, layout_.tiles, dense ? any : 0);
    for (int k = 0; k < ring && !dense; ++k) {
        if (!near[k] || !near[k]->any) continue;
        const Sent* const sent = near[k]->sent.data();
        const int rise = std::abs(k - face), tiles = layout_.tiles;
        if (rise == 2)
            for (int tile = 0; tile < tiles; ++tile) incoming[tile] |= sent[tile].towards[ring - 1 - k];
        else
            for (int tile = 0; tile < tiles; ++tile)
                if (const Messages kinds = sent[tile].towards[ring - 1 - k])
                    for (const int target : reach_[rise][tile]) incoming[target] |= kinds;
    }
    return any;
}

void Scheduler::receive(Slab& slab, int layer, const Rules& rules) {
    const bool awake = find_incoming(slab, layer) || layers_[layer].tiles_in_use;
    recount(layer, now_ ^ 1, [&](LayerJob& todo) {
        todo.incoming = slab.incoming.data();
        if (awake) kernel_.receive(todo, rules, slab.sums);
        return awake;
    });
}

}  // namespace hopfloom::gas
