// Step 5 of the tick, as docs/gas.md states it: packets of mass are steered, admitted and landed.
#pragma once

#include "gas/sites.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

[[gnu::noinline]] inline void steer(Sites& s, int level, Extreme extreme) {
    const Bytes* const crowds = s.links.crowds();
    Bytes *const moving = s.planes(block::moving), turning{};
    const auto headed_into_a_crowd = [&](int c) { return moving[c] & at_least(crowds[c], level); };
    for (int c = 0; c < channels; ++c) turning |= headed_into_a_crowd(c);
    if (any(turning)) turn_towards(s, neighbour(s, extreme).channel, moving, 1, headed_into_a_crowd);
}

HOPFLOOM_INLINE Bytes drags(const Sites& s) {
    if (!s.rules.friction) return Bytes{};
    return at_least(s.links.own_crowd(), s.rules.friction_density) & ~reaches(s.cadence, s.rules.light_opens);
}

// How much of a packet a site admits.
enum Verdict { all_of_it, its_drag, none_of_it };

// Tells each neighbour the verdict on its packet, with the roll that it needs to work out the drag.
HOPFLOOM_INLINE void judge(Sites& s) {
    const Rules& r = s.rules;
    if (!r.light_blocks && !r.channel_limit && !r.arrival_limit && !r.reflect_density) return;
    const Bytes crowd = s.links.own_crowd(), may_refuse = ~reaches(s.cadence, r.light_opens);
    const Bytes shut = reaches(s.cadence, r.light_blocks) | reaches(crowd, r.arrival_limit);
    const Bytes reflection = reaches(crowd, r.reflect_density) & select(drags(s), splat(its_drag), splat(none_of_it));
    const Bytes verdict = select(shut, splat(none_of_it), reflection) & may_refuse;
    const bool by_channel = r.channel_limit && s.holds(block::moving);
    if (!by_channel && !any(verdict)) return;

    const Bytes* const moving = s.planes(block::moving);
    s.links.say(message::verdicts, [&](int c) {
        if (!by_channel) return verdict;
        return select(at_least(moving[opposite(c)], r.channel_limit) & may_refuse, splat(none_of_it), verdict);
    });
    if (!any(is(verdict, its_drag))) return;
    const Bytes* const rolls = s.rng.rolls(dragging);
    s.links.say(message::drag_rolls, [&](int c) { return rolls[opposite(c)]; });
}

HOPFLOOM_INLINE void send_mass(Sites& s) {
    if (s.holds(block::moving)) {
        if (s.rules.avoid_crowds) steer(s, s.rules.avoid_crowds, thinnest);
        if (s.rules.seek_crowds) steer(s, s.rules.seek_crowds, densest);
        s.links.say(message::moving, [moving = s.planes(block::moving)](int c) { return moving[c]; });
    }
    judge(s);
}

// Settles every link, as its other end does too. Channel c gets what `came` along it, and what `bounced` into it.
[[gnu::noinline]] inline void admit(Sites& s, const Bytes* offered, Bytes* came, Bytes* bounced) {
    Links& links = s.links;
    const bool judged = links.may_hear(message::verdicts) || links.has_said(message::verdicts);
    const bool rolled = links.may_hear(message::drag_rolls) || links.has_said(message::drag_rolls);
    Bytes verdicts[channels], rolls[channels];
    if (judged) links.hear(message::verdicts, verdicts);
    if (rolled) links.hear(message::drag_rolls, rolls);
    const Wide friction = Wide::all(s.rules.friction);
    const bool open = s.rules.open, bounded = links.bounded;

    for (int c = 0; c < channels; ++c) {
        const int back = opposite(c);
        const Bytes in = offered[c], out = links.said(message::moving, back);
        Bytes taken = in, gone = out;
        if (judged) {
            const Bytes own = links.said(message::verdicts, back);
            taken &= is(own, all_of_it), gone &= is(verdicts[c], all_of_it);
            if (rolled) {
                taken |= part(in, friction, links.said(message::drag_rolls, back)) & is(own, its_drag);
                gone |= part(out, friction, rolls[c]) & is(verdicts[c], its_drag);
            }
            const Bytes fits = Bytes(taken <= room(out - gone)) & Bytes(gone <= room(in - taken));
            taken &= fits, gone &= fits;
        }
        if (bounded && open) s.ledger.escape(block::moving, back, gone & ~links.inside(back));
        else gone &= links.inside(back);
        came[c] = taken, bounced[c] = out - gone;
        s.ledger.take_up(back, out - gone, 2);
    }
}

// The channels take turns to put up to `count(c)` of what came into one register. Returns where any did.
template <class Count>
HOPFLOOM_INLINE Bytes stop(Sites& s, Bytes* came, Bytes& into, Count count) {
    Bytes stopped{}, filling = into;
    for (const int c : s.rules.turns) {
        const Bytes n = move(count(c), came[c], filling);
        s.ledger.take_up(c, n);
        stopped |= n;
    }
    into = filling;
    return nonzero(stopped);
}

HOPFLOOM_INLINE void land(Sites& s, const Bytes* offered, Bytes arrivals, Bytes* came) {
    const Rules& r = s.rules;
    const Bytes swallows = r.core_capacity ? arrivals & nonzero(s.core) & s.on_beat(2) : Bytes{};
    const Bytes binds = arrivals & reaches(s.excitation, r.bind_cost), dragged = arrivals & drags(s);
    if (any(swallows)) stop(s, came, s.core, [&](int) { return swallows; });
    const Bytes bound = any(binds) ? stop(s, came, s.rest, [&](int) { return binds; }) : Bytes{};
    if (any(dragged)) {
        const Bytes* const rolls = s.rng.rolls(dragging);
        const auto drag = [&, rate = Wide::all(r.friction)](int c) {
            return part(offered[c], rate, rolls[c]) & dragged;
        };
        if (r.friction_heats) {
            const Bytes before = s.excitation;
            stop(s, came, s.excitation, drag);
            s.ledger.convert(s.excitation - before);
        } else {
            Bytes* const parked = s.to_fill(block::parked);
            for (int c = 0; c < channels; ++c) move(drag(c), came[c], parked[c]);
        }
    }
    if (r.bind_cost) s.spend(bound, r.bind_cost);
}

HOPFLOOM_INLINE void hop(Sites& s) {
    Links& links = s.links;
    Bytes arriving[channels], bounced[channels];
    if (links.may_hear(message::core) && any(links.hear(message::core, arriving))) s.core += total(arriving);
    if (!s.holds(block::moving) && !links.may_hear(message::moving)) return;

    // Where no link can refuse, the packets go straight to their places.
    const bool all_admitted =
        !links.bounded && !links.may_hear(message::verdicts) && !links.has_said(message::verdicts);
    const bool in_place = all_admitted && s.holds(block::moving);
    Bytes* const offered = in_place ? s.planes(block::moving) : arriving;
    const Bytes arrivals = nonzero(links.hear(message::moving, offered));
    if (!s.holds(block::moving) && !any(arrivals)) return;
    Bytes* const moving = s.to_fill(block::moving);
    if (!all_admitted) admit(s, offered, moving, bounced);
    else if (!in_place) __builtin_memcpy(moving, arriving, sizeof arriving);

    // The drag is a share of the whole packet, which swallowing and binding have not yet thinned.
    const bool thinned = in_place && s.rules.friction && (s.rules.core_capacity || s.rules.bind_cost);
    if (thinned) __builtin_memcpy(arriving, moving, sizeof arriving);
    land(s, thinned ? arriving : offered, arrivals, moving);
    if (!all_admitted)
        for (int c = 0; c < channels; ++c) moving[c] += bounced[c];
    if (s.rules.dwell > 1) {
        Bytes* const waiting = s.to_fill(block::delayed + s.rules.dwell - 1);
        for (int c = 0; c < channels; ++c) move_all(moving[c], waiting[c]);
    }
}

}  // namespace hopfloom::gas::HOPFLOOM_ISA
