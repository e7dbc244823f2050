// Step 6 of the tick, as docs/gas.md states it: photons hop, and meet matter and each other.
#pragma once

#include "gas/sites.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

static constexpr int light_of(int nu) { return block::light + nu - 1; }
static_assert(int{block::light} == int{message::light});

HOPFLOOM_INLINE void send_light(Sites& s) {
    for (int b = light_of(1); b <= light_of(frequencies); ++b)
        if (s.holds(b)) s.links.say(b, [bins = s.planes(b)](int c) { return bins[c]; });
}

// Returns the union of the block's new bins.
HOPFLOOM_INLINE Bytes fly(Sites& s, int nu) {
    const int b = light_of(nu);
    Links& links = s.links;
    if (!s.holds(b)) {
        if (!links.may_hear(b)) return Bytes{};
        Bytes arriving[channels];
        const Bytes lit = links.hear(b, arriving);
        if (any(lit)) __builtin_memcpy(s.to_fill(b), arriving, sizeof arriving);
        return lit;
    }
    Bytes *const bins = s.planes(b), lit = links.hear(b, bins);
    if (links.bounded && !s.rules.periodic)
        for (int c = 0; c < channels; ++c) {
            const Bytes leaving = links.said(b, c) & ~links.inside(c);
            if (s.rules.open) s.ledger.escape(b, c, leaving);
            else bins[opposite(c)] |= leaving, lit |= leaving, s.ledger.take_up(c, leaving, 2 * nu);
        }
    if (!any(lit)) s.held &= ~bit(b);
    return lit;
}

// Calls `apply(nu, bins, rolls)` for each frequency from `lowest` up that has light `where` a rule applies.
template <class Apply>
HOPFLOOM_INLINE void each_frequency(Sites& s, Rule rule, Bytes where, Apply apply, int lowest = 1) {
#pragma GCC unroll 1
    for (int nu = lowest; nu <= frequencies; ++nu)
        if (any(s.total_of(light_of(nu)) & where)) apply(nu, s.planes(light_of(nu)), s.rng.rolls(rule, nu));
}

HOPFLOOM_INLINE void absorb(Sites& s, Bytes solid, Bytes in_matter) {
    const Wide rate = widen(part(solid, s.rules.absorption, Bytes{}));
    each_frequency(s, absorbing, in_matter, [&](int nu, Bytes* bins, const Bytes* rolls) {
        const Bytes space = divide(room(s.excitation), nu);
        Bytes left = space;
        Bytes* const moving = s.rules.ablation && any(s.rest) ? s.to_fill(block::moving) : nullptr;
        for (const int c : s.rules.turns) {
            const Bytes count = min(part(bins[c], rate, rolls[c]), left);
            bins[c] -= count, left -= count;
            s.ledger.take_up(c, count, nu);
            if (moving) s.ledger.take_up(c, move(times(count, nu), s.rest, moving[c]), -1);
        }
        s.excitation += times(space - left, nu);
    });
}

[[gnu::noinline]] inline void redshift(Sites& s, Bytes in_matter) {
    const Wide rate = Wide::all(s.rules.redshift);
    const auto drop = [&](int nu, Bytes* bins, const Bytes* rolls) {
        Bytes *const lower = s.to_fill(light_of(nu - 1)), excitation = s.excitation;
        for (const int c : s.rules.turns) {
            const Bytes count =
                move(min(part(bins[c], rate, rolls[c]) & in_matter, room(excitation)), bins[c], lower[c]);
            excitation += count;
            s.ledger.take_up(c, count);
        }
        s.excitation = excitation;
    };
    each_frequency(s, reddening, in_matter, drop, 2);
}

[[gnu::noinline]] inline void blueshift(Sites& s) {
    const Bytes hot = reaches(s.excitation, s.rules.blueshift);
    Bytes excitation = s.excitation;
    for (int nu = frequencies - 1; nu >= 1; --nu) {
        if (!any(s.total_of(light_of(nu)) & hot)) continue;
        Bytes *const bins = s.planes(light_of(nu)), *const higher = s.to_fill(light_of(nu + 1));
        for (const int c : s.rules.turns) {
            const Bytes count = move(excitation & hot, bins[c], higher[c]);
            excitation -= count;
            s.ledger.take_up(c, count, -1);
        }
    }
    s.excitation = excitation;
}

// Light in matter turns to `targets[nu - 1]`.
[[gnu::noinline]] inline void deflect(Sites& s, Rule rule, int rate, Bytes in_matter, const Bytes* targets) {
    each_frequency(s, rule, in_matter, [&](int nu, Bytes* bins, const Bytes* rolls) {
        turn_towards(s, targets[nu - 1], bins, nu, [&](int c) { return part(bins[c], rate, rolls[c]) & in_matter; });
    });
}

[[gnu::noinline]] inline void scatter_and_trap(Sites& s, Bytes in_matter) {
    const Rules& r = s.rules;
    const Bytes inward = r.scatter_inward || r.spectral_split ? neighbour(s, densest).channel : Bytes{};
    Bytes targets[frequencies];
    if (r.scatter && r.spectral_split) {
        const Bytes outward = neighbour(s, thinnest).channel;
        for (int nu = 1; nu <= frequencies; ++nu) targets[nu - 1] = nu <= r.spectral_split ? inward : outward;
    } else if (r.scatter) {
        for (int k = 0; k < frequencies / 2; ++k) {
            const auto [low, high] = s.rng.draws(scattering, k);
            targets[2 * k] = pick(low, channels), targets[2 * k + 1] = pick(high, channels);
        }
    }
    if (r.scatter) deflect(s, scattering, r.scatter, in_matter, targets);
    for (Bytes& target : targets) target = inward;
    if (r.scatter_inward) deflect(s, trapping, r.scatter_inward, in_matter, targets);
}

HOPFLOOM_INLINE void freeze(Sites& s, Bytes count, int nu, Bytes& bin, Bytes& parked) {
    bin -= count, parked += times(count, nu);
    s.ledger.convert(count, -nu);
}

[[gnu::noinline]] inline void nucleate(Sites& s) {
    const Bytes* const crowds = s.links.crowds();
    Bytes seeded{};
    for (int c = 0; c < channels; ++c) seeded |= at_least(crowds[c], s.rules.nucleation);
    each_frequency(s, nucleating, seeded,
                   [&, rate = Wide::all(s.rules.decay)](int nu, Bytes* bins, const Bytes* rolls) {
                       Bytes* const parked = s.to_fill(block::parked);
                       for (int c = 0; c < channels; ++c)
                           freeze(s, min(part(bins[c], rate, rolls[c]) & seeded, divide(room(parked[c]), nu)), nu,
                                  bins[c], parked[c]);
                   });
}

// Channel c meets its opposite, or in crossed fusion a partner that changes with the tick. No two share a partner.
[[gnu::noinline]] inline void fuse(Sites& s, Rule rule, int rate) {
    const Bytes steady = at_least(s.cadence, s.rules.fusion_cadence);
    const int tick = s.rules.turns[0];
    each_frequency(s, rule, steady, [&](int nu, Bytes* bins, const Bytes* rolls) {
        for (int c = 0; c < channels; ++c) {
            const int e = rule == fusing ? opposite(c) : tick >= c ? tick - c : tick - c + channels;
            if (e <= c || (rule == crossing && e == opposite(c))) continue;
            const Bytes wanted = part(min(bins[c], bins[e]), rate, rolls[c]) & steady;
            if (!s.holds(block::parked) && !any(wanted)) continue;
            Bytes* const parked = s.to_fill(block::parked);
            const Bytes pairs = min(wanted, divide(min(room(parked[c]), room(parked[e])), nu));
            freeze(s, pairs, nu, bins[c], parked[c]), freeze(s, pairs, nu, bins[e], parked[e]);
        }
    });
}

HOPFLOOM_INLINE void shine(Sites& s) {
    const Rules& r = s.rules;
    Bytes lit{};
#pragma GCC unroll 1
    for (int nu = 1; nu <= frequencies; ++nu) lit |= fly(s, nu);
    lit = nonzero(lit);
    s.cadence = select(lit, add_saturating(s.cadence, splat(1)), s.cadence - min(s.cadence, splat(1)));
    if (!any(lit)) return;

    const Bytes solid = add_saturating(add_saturating(s.rest, s.core), s.total_of(block::parked));
    const Bytes in_matter = lit & nonzero(solid);
    const bool meets_matter = any(in_matter);
    if (meets_matter && r.absorption) absorb(s, solid, in_matter);
    if (meets_matter && r.redshift) redshift(s, in_matter);
    if (r.blueshift) blueshift(s);
    if (meets_matter && (r.scatter || r.scatter_inward)) scatter_and_trap(s, in_matter);
    if (r.nucleation) nucleate(s);
    if (r.fusion) fuse(s, fusing, r.fusion);
    if (r.crossed_fusion) fuse(s, crossing, r.crossed_fusion);
}

}  // namespace hopfloom::gas::HOPFLOOM_ISA
