// Steps 1, 3 and 4 of the tick, as docs/gas.md states them: what happens within a site before anything hops.
#pragma once

#include "gas/collide.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

HOPFLOOM_INLINE void deliver(Sites& s) {
    for (int stage = 0; stage < stages; ++stage) {
        if (!s.holds(block::delayed + stage)) continue;
        Bytes* const from = s.planes(block::delayed + stage);
        Bytes* const to = s.to_fill(stage ? block::delayed + stage - 1 : block::moving);
        for (int c = 0; c < channels; ++c) move_all(from[c], to[c]);
    }
}

// Pairs leave `rest` for a block. Returns those that did.
HOPFLOOM_INLINE Bytes shed(Sites& s, Rule rule, Bytes where, int rate, int b) {
    const Bytes pairs = (s.rest >> 1) & where;
    return rate && any(pairs) ? emit_pairs(s, rule, part(pairs, rate, s.rng.roll(rule)), s.rest, b) : Bytes{};
}

HOPFLOOM_INLINE void boil_and_radiate(Sites& s) {
    const Rules& r = s.rules;
    if (!r.boil && !r.radiate) return;
    const Bytes emits = at_least(s.transit, r.latency) & at_least(s.excitation, r.emission_cost);
    const Bytes boils = emits & ~reaches(s.links.own_crowd(), r.boil_limit);
    Bytes emitted{};
    if (r.boil && s.holds(block::parked) && any(boils)) {
        const Bytes* const rolls = s.rng.rolls(boiling);
        Bytes *const parked = s.planes(block::parked), *const moving = s.to_fill(block::moving);
        const Wide rate = Wide::all(r.boil);
        for (int c = 0; c < channels; ++c)
            emitted |= move(part(parked[c], rate, rolls[c]) & boils, parked[c], moving[c]);
    }
    emitted |= shed(s, boiling, boils, r.boil, block::moving);
    const Bytes radiated = shed(s, radiating, emits, r.radiate, block::light);
    s.ledger.convert(radiated, 2);
    if (r.emission_cost) s.spend(nonzero(emitted | radiated), r.emission_cost);
}

// On each axis, opposed pairs pass from one block to another.
[[gnu::noinline]] inline void pair_off(Sites& s, Rule rule, int rate, int source, int destination) {
    Bytes *const from = s.planes(source), opposed{};
    for (int a = 0; a < axes; ++a) opposed |= min(from[a], from[a + axes]);
    if (!any(opposed)) return;
    const Bytes* const rolls = s.rng.rolls(rule);
    Bytes* const to = s.to_fill(destination);
    for (int a = 0, b = axes; a < axes; ++a, ++b) {
        const Bytes pairs = min(part(min(from[a], from[b]), rate, rolls[a]), room(to[a]), room(to[b]));
        from[a] -= pairs, from[b] -= pairs, to[a] += pairs, to[b] += pairs;
        if (destination == block::light) s.ledger.convert(pairs, 2);
    }
}

HOPFLOOM_INLINE void decay(Sites& s) {
    if (!s.rules.decay || !any(s.excitation)) return;
    const auto [for_frequency, for_channel] = s.rng.draws(decaying, 0);
    const Bytes frequency = 1 + pick(for_frequency, min(s.excitation, splat(frequencies)));
    const Bytes channel = pick(for_channel, channels), roll = s.rng.roll(decaying);
#pragma GCC unroll 4
    for (int nu = 1; nu <= frequencies; ++nu) {
        const Bytes wanted = part(divide(s.excitation, nu), s.rules.decay, roll) & is(frequency, nu);
        if (!any(wanted)) continue;
        const Bytes count = add_to_channel(wanted, s.to_fill(block::light + nu - 1), channel);
        s.excitation -= times(count, nu);
        s.ledger.take_up(channel, count, -nu);
    }
}

HOPFLOOM_INLINE void kick(Sites& s) {
    const Bytes wanted = min(s.rest, reaches(s.excitation, s.rules.kick_cost) & 1);
    if (!any(wanted)) return;
    const Bytes channel = pick(s.rng.draws(kicking, 0).low, channels);
    const Bytes kicked = add_to_channel(wanted, s.to_fill(block::moving), channel);
    s.rest -= kicked;
    s.ledger.take_up(channel, kicked, -1);
    s.spend(nonzero(kicked), s.rules.kick_cost);
}

HOPFLOOM_INLINE void react(Sites& s) {
    const Rules& r = s.rules;
    s.transit = add_saturating(s.transit, splat(1)) & nonzero(s.total_of(block::moving));
    boil_and_radiate(s);
    if (r.annihilation && s.holds(block::parked))
        pair_off(s, annihilating, r.annihilation, block::parked, block::light);
    decay(s);
    kick(s);
    if (r.capture && s.holds(block::moving)) pair_off(s, capturing, r.capture, block::moving, block::parked);
    collide(s);
}

HOPFLOOM_INLINE void beat(Sites& s) {
    if (!s.rules.core_capacity) return;
    const auto excess = [&] { return s.core - min(s.core, splat(s.rules.core_capacity)); };
    emit_pairs(s, beating, (excess() >> 1) & s.on_beat(0), s.core, block::moving);
    if (!any(excess())) return;
    const Neighbour to = neighbour(s, thinnest);
    const Bytes passed = min(excess(), Bytes(to.crowd <= 255 - channels) & 1);  // so that 18 more would fit
    s.core -= passed;
    s.links.say(message::core, [&](int c) { return passed & is(to.channel, c); });
}

}  // namespace hopfloom::gas::HOPFLOOM_ISA
