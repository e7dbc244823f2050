// The sites that the law works on at once, and the transfers that its rules are made of.
//
// A rule applies to every lane, under masks. It branches only to skip work that would change nothing.
#pragma once

#include "gas/ledger.hpp"
#include "gas/links.hpp"
#include "gas/rng.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

HOPFLOOM_INLINE Bytes room(Bytes held) { return ~held; }

// A level that is 0 is off.
HOPFLOOM_INLINE Bytes reaches(Bytes value, int level) { return level ? at_least(value, level) : Bytes{}; }

// Moves up to `n`, cut to what is there and what fits. Returns what moved.
HOPFLOOM_INLINE Bytes move(Bytes n, Bytes& from, Bytes& to) {
    n = min(n, from, room(to));
    from -= n, to += n;
    return n;
}
HOPFLOOM_INLINE Bytes move_all(Bytes& from, Bytes& to) { return move(from, from, to); }

// Over the channels, up to 255.
HOPFLOOM_INLINE Bytes total(const Bytes* bins) {
    Bytes sums[3]{};
    for (int c = 0; c < channels; ++c) sums[c % 3] = add_saturating(sums[c % 3], bins[c]);
    return add_saturating(add_saturating(sums[0], sums[1]), sums[2]);
}

class Registers {
  public:
    HOPFLOOM_INLINE Registers(const LayerJob& job, int tile) : held(job.held[tile]), job_(job), tile_(tile) {}

    HOPFLOOM_INLINE bool holds(int b) const { return held & bit(b); }

    // A block's planes, to read or to take from. Test `holds` first: an empty block takes no memory until it is used.
    HOPFLOOM_INLINE Bytes* planes(int b) const {
        return reinterpret_cast<Bytes*>(job_.blocks[b]) + int64_t{tile_} * planes_in(b);
    }
    HOPFLOOM_INLINE Bytes* to_fill(int b) {
        Bytes* const bins = planes(b);
        // A new page that is read before it is written faults twice, and the second time it stops every thread.
        if (!holds(b)) bins[0] = bins[planes_in(b) - 1] = Bytes{};
        held |= bit(b);
        return bins;
    }

    HOPFLOOM_INLINE Bytes total_of(int b) const { return holds(b) ? total(planes(b)) : Bytes{}; }

    unsigned held;

  private:
    const LayerJob& job_;
    const int tile_;
};

struct Sites : Registers {
    HOPFLOOM_INLINE Sites(const LayerJob& job, const Rules& rules, Ledger& ledger, int tile)
        : Registers(job, tile),
          rules(rules),
          ledger(ledger),
          rest(to_fill(block::scalars)[scalar::rest]),
          excitation(planes(block::scalars)[scalar::excitation]),
          transit(planes(block::scalars)[scalar::transit]),
          cadence(planes(block::scalars)[scalar::cadence]),
          core(planes(block::scalars)[scalar::core]),
          rng(rules, job.first_site + uint32_t(tile) * lanes),
          links(job, rules, tile) {}

    // Where the four-tick clock shows `beat`.
    HOPFLOOM_INLINE Bytes on_beat(int beat) const {
        return is(((holds(block::phase) ? *planes(block::phase) : Bytes{}) + uint8_t(rules.tick)) & 3, beat);
    }

    HOPFLOOM_INLINE void spend(Bytes where, int cost) {
        excitation -= where & splat(cost);
        ledger.spent += partial_sums(where & splat(cost));
    }

    const Rules& rules;
    Ledger& ledger;
    Bytes &rest, &excitation, &transit, &cadence, &core;
    Rng rng;
    Links links;
};

// Adds up to `n` to each lane's own channel of `bins`. Returns what fitted.
HOPFLOOM_INLINE Bytes add_to_channel(Bytes n, Bytes* bins, Bytes channel) {
    Bytes added{};
    for (int c = 0; c < channels; ++c) {
        const Bytes some = min(n, room(bins[c])) & is(channel, c);
        bins[c] += some, added |= some;
    }
    return added;
}

// Sends up to `pairs` from a register into a block, one quantum each way along a random axis. Returns those sent.
[[gnu::noinline]] inline Bytes emit_pairs(Sites& s, Rule rule, Bytes pairs, Bytes& from, int b) {
    if (!any(pairs)) return pairs;
    const Bytes axis = pick(s.rng.draws(rule, 0).low, axes);
    Bytes *const bins = s.to_fill(b), sent{};
    for (int a = 0; a < axes; ++a) {
        const Bytes some = min(pairs, room(bins[a]), room(bins[a + axes])) & is(axis, a);
        bins[a] += some, bins[a + axes] += some, sent |= some;
    }
    from -= sent + sent;
    return sent;
}

// The channels take turns to send `count(c)` quanta of energy `each` to every lane's own `target` channel.
template <class Count>
HOPFLOOM_INLINE void turn_towards(Sites& s, Bytes target, Bytes* bins, int each, Count count) {
    Bytes gathered{};
    for (int c = 0; c < channels; ++c) gathered |= bins[c] & is(target, c);
    for (const int c : s.rules.turns) {
        const Bytes turned = move(count(c) & ~is(target, c), bins[c], gathered);
        s.ledger.take_up(c, turned, each), s.ledger.take_up(target, turned, -each);
    }
    for (int c = 0; c < channels; ++c) bins[c] = select(is(target, c), gathered, bins[c]);
}

struct Neighbour {
    Bytes channel, crowd;
};
enum Extreme : uint8_t { densest = 0, thinnest = 255 };

[[gnu::noinline]] inline Neighbour neighbour(Sites& s, Extreme extreme) {
    const Bytes *const crowds = s.links.crowds(), *const rolls = s.rng.rolls(ties);
    Bytes best{}, top{}, top_roll{};
    for (int c = channels - 1; c >= 0; --c) {
        const Bytes score = crowds[c] ^ splat(extreme);
        const Bytes wins =
            s.links.inside(c) & select(Bytes(score == top), Bytes(rolls[c] >= top_roll), Bytes(score >= top));
        best = select(wins, splat(c), best), top = select(wins, score, top),
        top_roll = select(wins, rolls[c], top_roll);
    }
    return {best, top ^ splat(extreme)};
}

}  // namespace hopfloom::gas::HOPFLOOM_ISA
