// Runs the law over the tiles of a layer. It is compiled once for each instruction set, and once with one lane.
#include <initializer_list>

#include "gas/hop.hpp"
#include "gas/react.hpp"
#include "gas/shine.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {
namespace {

Ledger& ledger_in(Sums& sums) { return reinterpret_cast<Ledger&>(sums); }

// Counts a tile, notes which blocks it holds, and takes the next tick's snapshot (step 2).
void survey_tile(const LayerJob& job, int tile, unsigned held, Ledger& ledger) {
    const Registers registers(job, tile);
    Bytes crowd{};
    for (unsigned left = held & (bit(block::scalars) - 1); left; left &= left - 1) {
        const int b = __builtin_ctz(left);
        const Bytes* const bins = registers.planes(b);
        const Bytes sum = total(bins);
        if (!any(sum)) {
            held &= ~bit(b);
            continue;
        }
        Longs* const present = ledger.present + b * channels;
        for (int c = 0; c < channels; ++c) present[c] += partial_sums(bins[c]);
        if (b == block::moving || b >= block::parked) crowd = add_saturating(crowd, sum);
    }
    if (held & bit(block::scalars)) {
        const Bytes* const scalars = registers.planes(block::scalars);
        Bytes all{};
        for (int k = 0; k < scalar::count; ++k) all |= scalars[k];
        for (const int k : {scalar::rest, scalar::excitation, scalar::core})
            ledger.present[first_plane(block::scalars) + k] += partial_sums(scalars[k]);
        crowd = add_saturating(crowd, add_saturating(scalars[scalar::rest], scalars[scalar::core]));
        if (!any(all)) held &= ~bit(block::scalars);
    }
    job.held[tile] = Blocks(held);
    store(job.next_crowd + int64_t{tile} * lanes, crowd);
}

void survey(const LayerJob& job, Sums& sums) {
    for (int tile = 0; tile < job.tiles; ++tile)
        if (job.held[tile] & not_vacuum) survey_tile(job, tile, job.held[tile], ledger_in(sums));
}

// A large box is not in cache, and the rules visit a tile's blocks in too irregular an order for the processor to see.
HOPFLOOM_INLINE void prefetch(const LayerJob& job, int tile) {
    if (tile >= job.tiles) return;
    const Registers registers(job, tile);
    for (unsigned left = registers.held & (bit(block::scalars) - 1); left; left &= left - 1) {
        const char* const bytes = reinterpret_cast<const char*>(registers.planes(__builtin_ctz(left)));
        for (int line = 0; line < channels * lanes; line += 64) __builtin_prefetch(bytes + line);
    }
}

void send(const LayerJob& job, const Rules& rules, Sums& sums) {
    for (int tile = 0; tile < job.tiles; ++tile) {
        if (job.held[tile] & not_vacuum) {
            Sites sites(job, rules, ledger_in(sums), tile);
            prefetch(job, tile + 1);
            deliver(sites);
            react(sites);
            beat(sites);
            send_mass(sites);
            send_light(sites);
            sites.links.finish_saying();
            job.held[tile] = Blocks(sites.held);
        } else if (job.sent[tile].written) {
            Links(job, rules, tile).finish_saying();
        }
    }
}

void receive(const LayerJob& job, const Rules& rules, Sums& sums) {
    for (int tile = 0; tile < job.tiles; ++tile) {
        if (!(job.held[tile] & not_vacuum) && !job.incoming[tile]) continue;
        Sites sites(job, rules, ledger_in(sums), tile);
        hop(sites);
        shine(sites);
        survey_tile(job, tile, sites.held, sites.ledger);
    }
}

void settle(Sums& sums, Tally& tally) { ledger_in(sums).settle(tally); }

}  // namespace

Kernel kernel() { return {lanes, counts_exchanges, send, receive, survey, settle}; }

}  // namespace hopfloom::gas::HOPFLOOM_ISA
