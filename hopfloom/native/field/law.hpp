// The law of one node, step by step as docs/field.md states it.
//
// It knows nothing of memory, boundaries or threads. `Lane` holds one 16-bit value for each of any number of
// nodes, and nothing here branches on it. A node sees a neighbour only through that neighbour's `Signal`.
#pragma once

#include "common/lattices.hpp"
#include "common/simd.hpp"
#include "field/kernel.hpp"

namespace hopfloom::HOPFLOOM_ISA {

template <class Lane>
struct Node {
    Lane quanta, spin, buffer, tension, heat;
    HOPFLOOM_INLINE Lane occupancy() const { return quanta + buffer; }
};

// What a node shows its neighbours. All zeros is vacuum.
template <class Lane>
struct Signal {
    Lane beam;    // quanta on offer, and above them the `address` of the port that they take
    Lane crowd;   // `deadlock_signal`, 16 times a congested occupancy, or 0
    Lane warmth;  // the share of heat that each neighbour gets
    Lane pull;    // the same share of tension, and above it the tension of an aimed node
};

// All that a node learns from its neighbours.
template <class Lane>
struct Inflow {
    Lane arrived, own, warmth, tension;
    Lane ahead;                    // the crowd signal of the node's target
    Lane dominant, jam, tightest;  // picks among the scores, the congested and the tense neighbours
};

template <class Lane>
struct Outcome {
    Node<Lane> node;
    Lane owed;  // a beam of sheared quanta
    Lane lost, unwound, net_sent;
};

// 16 times the scores of the first half of the ports, from the net flow along each axis. The rest are their negatives.
template <class Lane>
HOPFLOOM_INLINE void score_axes(Hex6, const Lane* net, Lane* score) {
    score[0] = 32 * (2 * net[0] + net[1] - net[2]);
    score[1] = 32 * (2 * net[1] + net[0] + net[2]);
    score[2] = score[1] - score[0];
}

template <class Lane>
HOPFLOOM_INLINE void score_axes(Oct8, const Lane* net, Lane* score) {
    score[0] = 64 * net[0] + 48 * (net[1] - net[3]);
    score[1] = 64 * net[1] + 48 * (net[2] + net[0]);
    score[2] = 64 * net[2] + 48 * (net[3] + net[1]);
    score[3] = 64 * net[3] + 48 * (net[2] - net[0]);
}

template <class Lane>
HOPFLOOM_INLINE void score_axes(Fcc12, const Lane* net, Lane* score) {
    const Lane x = 32 * (net[0] - net[1] + net[2] - net[3]);
    const Lane y = 32 * (net[0] + net[1] + net[4] - net[5]);
    const Lane z = 32 * (net[2] + net[3] + net[4] + net[5]);
    score[0] = y + x, score[1] = y - x, score[2] = z + x, score[3] = z - x, score[4] = z + y, score[5] = z - y;
}

// `Bursts` may be false only when no node of the old state is bursting. It changes the speed and not the result.
template <class Lattice, bool Tension, bool Bursts, class Lane>
class Law {
  public:
    HOPFLOOM_INLINE explicit Law(const Rules& rules)
        : dissipation_(all(rules.dissipation)),
          thermal_limit_(all(rules.thermal_limit)),
          redshift_(all(rules.redshift)),
          flow_cap_(all(rules.flow_cap)),
          deadlock_(all(rules.deadlock)),
          phase_lock_(all(rules.phase_lock)),
          dither_(all(159 * (rules.tick % 256) % 256)),
          tie_break_(all(rules.tick % 2 ? 0 : 15)),
          rank_step_((all(2) ^ tie_break_) - (all(1) ^ tie_break_)),
          half_turn_(axes * rank_step_),
          last_rank_(all(axes) ^ tie_break_) {
        for (int p = 0; p < degree; ++p) address_[p] = address(all(p + 1)) | full;
        for (int p = 0; p < degree && Tension; ++p)
            pull_rank_[p] = ((all(p) ^ tie_break_) & last_pull_rank) * pull_step;
    }

    HOPFLOOM_INLINE Signal<Lane> signal(const Node<Lane>& n) const {
        const Lane occupancy = n.occupancy();
        return {
            is_bursting(n) ? every_address | divide<degree>(occupancy) : address(n.spin) | min(n.quanta, flow_cap_),
            occupancy > deadlock_   ? all(deadlock_signal)
            : occupancy > flow_cap_ ? occupancy << 4
                                    : none,
            heat_share(n.heat),
            (aim_of(n) > 0 ? n.tension << 8 : none) | tension_share(n.tension),
        };
    }

    // Step 2, and every other look at the neighbours. `around(p)` is the signal of the one at port p.
    // A lane that is not `real` stands for no node, and takes nothing in.
    template <class Around>
    HOPFLOOM_INLINE Inflow<Lane> gather(const Node<Lane>& n, Lane real, Around around) const {
        const Lane shut = (deadlock_ - n.occupancy()) >> 15;
        const auto reversed = n.spin > axes;
        const Lane own_axis = reversed ? n.spin - axes : n.spin;

        Inflow<Lane> in;
        in.arrived = in.own = in.warmth = in.tension = in.ahead = in.dominant = in.jam = in.tightest = none;
        Lane net[axes], score[axes];
#pragma GCC unroll 6
        for (int p = 0; p < axes; ++p) {
            const Signal<Lane> front = around(p), back = around(p + axes);
            const Lane along = arrival(back.beam, p, shut, real), against = arrival(front.beam, p + axes, shut, real);
            in.arrived += along + against;
            net[p] = along - against;
            in.warmth += front.warmth + back.warmth;
            in.jam = pick(p, in.jam, front.crowd, back.crowd + half_turn_);
            in.ahead = own_axis == all(p + 1) ? (reversed ? back.crowd : front.crowd) : in.ahead;
            if constexpr (Tension) {
                in.tension += front.pull + back.pull;
                const Lane tighter = max_unsigned(front.pull + pull_rank_[p], back.pull + pull_rank_[p + axes]);
                in.tightest = max_unsigned(in.tightest, tighter);
            }
        }

        score_axes(Lattice{}, net, score);
#pragma GCC unroll 6
        for (int p = 0; p < axes; ++p) {
            in.dominant = pick(p, in.dominant, score[p], half_turn_ - score[p]);
            in.own = own_axis == all(p + 1) ? score[p] : in.own;
        }
        in.own = (reversed ? -in.own : in.own) >> 4;
        in.dominant += last_rank_, in.jam += last_rank_;
        in.warmth &= real;
        in.tension &= real & 255;
        return in;
    }

    HOPFLOOM_INLINE Outcome<Lane> settle(const Node<Lane>& n, const Inflow<Lane>& in) const {
        Outcome<Lane> out;
        Node<Lane>& next = out.node;
        const Lane push = in.dominant >> 4;

        // 1. Send.
        const auto bursting = is_bursting(n);
        const Lane aim = aim_of(n);
        const Lane ready = aim > 0 ? n.quanta : none;
        const Lane stalled = in.ahead < 0 ? ready : none;
        const Lane sprayed = all(degree) * divide<degree>(n.occupancy());
        const Lane sent = bursting ? sprayed : min(ready - stalled, flow_cap_);
        const Lane kept = bursting ? none : n.quanta - sent;
        const Lane backlog = bursting ? none : n.buffer;
        const Lane remainder = bursting ? n.occupancy() - sprayed : none;
        out.net_sent = sent - in.arrived;

        // 3. Tension.
        Lane sheared = out.owed = none;
        next.tension = n.tension;
        if constexpr (Tension) {
            sheared = divide<256>(in.tightest) > n.tension ? in.arrived >> 4 : none;
            out.owed = address(((divide<pull_step>(in.tightest) ^ tie_break_) & last_pull_rank) + 1) | sheared;
            const Lane spread = n.tension - degree * tension_share(n.tension) + in.tension;
            next.tension = min(max(spread - ((n.tension + 31) >> 5) + strain(n), none), full);
        }

        // 4. Stage.
        const Lane faded = divide<256>(in.arrived * redshift_ + dither_);
        const Lane offered = backlog + in.arrived - sheared - faded;
        const Lane staged = min(offered, full);
        next.quanta = min(kept + staged, full);
        const Lane waiting = kept + staged - next.quanta;
        const Lane decohered = (waiting + 15) >> 4;
        next.buffer = waiting - decohered;
        out.lost = remainder + faded + (offered - staged) + decohered;

        // 5. Heat.
        const Lane friction = ready > 0 ? 4 * in.arrived - in.own : none;
        const Lane made = in.arrived + friction + all(5) * (stalled + 2 * out.lost) + all(15) * next.quanta;
        const Lane hot = add_saturating(diffused(n.heat, in.warmth), made);
        const Lane load = min((in.arrived + (push >> 2) + stalled + backlog) >> 1, full);
        const Lane headroom = square_root(all(255 * 255) - load * load);
        next.heat = next.occupancy() > deadlock_ ? all(vacuum_heat) : cooled(hot, headroom);

        // 6. Spin, from the last rule to the first, so that the first that applies wins.
        const auto holds = next.quanta > 0;
        const auto unwinds = (holds ? subtract_saturating(hot, thermal_limit_) : none) != 0;
        next.spin = phase_lock_ * in.own >= push ? aim : picked(in.dominant);          // phase lock
        next.spin = push == 0 ? (holds ? none : aim) : next.spin;                      // silence
        next.spin = (holds ? in.jam : none) > 15 ? picked(in.jam) : next.spin;         // congestion gravity
        next.spin = stalled > 0 ? (aim > axes ? aim - axes : aim + axes) : next.spin;  // deadlock mirror
        next.spin = unwinds ? all(burst) : next.spin;                                  // unwinding
        next.heat = unwinds ? all(65535) : next.heat;
        out.unwound = unwinds ? all(1) : none;
        return out;
    }

    // Not zero where a neighbour may send the node quanta or tension.
    template <class Around>
    HOPFLOOM_INLINE Lane disturbance(Around around) const {
        Lane found = none;
#pragma GCC unroll 12
        for (int p = 0; p < degree; ++p) {
            found |= arrival(around((p + axes) % degree).beam, p, none, ~none);
            if constexpr (Tension) found |= around(p).pull;
        }
        return found & full;
    }

    // All that the steps do to an empty node with no tension and no disturbance: its heat spreads and cools.
    template <class Around>
    HOPFLOOM_INLINE Lane idle_heat(Lane heat, Lane real, Around around) const {
        Lane warmth = none;
#pragma GCC unroll 12
        for (int p = 0; p < degree; ++p) warmth += around(p).warmth;
        return cooled(diffused(heat, warmth & real), full);
    }

    // The tension that a deadlocked node gains.
    HOPFLOOM_INLINE Lane strain(const Node<Lane>& n) const {
        return n.occupancy() > deadlock_ ? n.occupancy() >> 4 : none;
    }

    HOPFLOOM_INLINE static Lane heat_share(Lane heat) { return divide<3 * degree / 2>(heat); }

    // 7. Shear. Here a signal's beam is what that neighbour owes.
    template <class Around>
    HOPFLOOM_INLINE Outcome<Lane> shear(const Node<Lane>& n, Lane real, Around around) const {
        Lane gained = n.buffer;
#pragma GCC unroll 12
        for (int p = 0; p < degree; ++p) gained += arrival(around((p + axes) % degree).beam, p, none, real);
        const Lane buffer = min(gained, full), lost = gained - buffer;
        return {{n.quanta, n.spin, buffer, n.tension, add_saturating(n.heat, 10 * lost)}, none, lost, none, none};
    }

  private:
    static constexpr int16_t degree = Lattice::degree, axes = degree / 2;
    // A port's rank in a tie fits between the two parts of a pull, so the greatest sum of both picks the tightest.
    static constexpr int16_t last_pull_rank = degree > 8 ? 15 : 7, pull_step = 256 / (last_pull_rank + 1);
    static_assert(3 * 255 / (4 * degree) < pull_step);
    static constexpr int16_t every_address = -256;
    static constexpr Lane none{}, full = none + 255;

    HOPFLOOM_INLINE static Lane all(int value) { return opaque(none + int16_t(value)); }
    HOPFLOOM_INLINE static auto is_bursting(const Node<Lane>& n) { return (Bursts ? n.spin : none) == burst; }
    HOPFLOOM_INLINE static Lane aim_of(const Node<Lane>& n) { return is_bursting(n) ? none : n.spin; }
    HOPFLOOM_INLINE static Lane tension_share(Lane tension) { return divide<4 * degree>(3 * tension); }
    HOPFLOOM_INLINE static Lane scaled(Lane value, Lane in_256ths) { return multiply_high(value, in_256ths << 8); }

    HOPFLOOM_INLINE static Lane diffused(Lane heat, Lane warmth) {
        return add_saturating(heat - all(degree) * heat_share(heat), warmth);
    }
    HOPFLOOM_INLINE Lane cooled(Lane hot, Lane headroom) const {
        const Lane cooling = dissipation_ + scaled(hot, min_unsigned(scaled(hot, dissipation_), all(128)));
        return max_unsigned(subtract_saturating(hot, scaled(cooling, headroom)), all(vacuum_heat));
    }

    // A pick is a maximum over keys: 16 times a value, plus its port's rank in a tie. Ranks are counted from the
    // axis in hand, whose back port is `half_turn_` from its front; after the last axis, `last_rank_` is due.
    HOPFLOOM_INLINE Lane pick(int axis, Lane best, Lane front, Lane back) const {
        return axis == 0 ? max(front, back) : max(best - rank_step_, max(front, back));
    }
    HOPFLOOM_INLINE Lane picked(Lane key) const { return (key & 15) ^ tie_break_; }

    // A spin beside its complement, so that no address has all the bits of another, and `every_address` has all.
    HOPFLOOM_INLINE static Lane address(Lane spin) { return spin << 8 | ~spin << 12; }

    // A beam's quanta if it has every bit of the port's address. A missing bit takes the difference below zero.
    // `shut` is all ones on a deadlocked node, which only a burst gets into.
    HOPFLOOM_INLINE Lane arrival(Lane beam, int port, Lane shut, Lane real) const {
        if constexpr (Bursts) return subtract_saturating(real & full, ~beam & (address_[port] | shut));
        else return subtract_saturating(real & full & ~shut, ~beam & address_[port]);
    }

    Lane dissipation_, thermal_limit_, redshift_, flow_cap_, deadlock_, phase_lock_, dither_, tie_break_, rank_step_,
        half_turn_, last_rank_, address_[degree], pull_rank_[degree];
};

}  // namespace hopfloom::HOPFLOOM_ISA
