// The collisions at the end of step 3.
#pragma once

#include "gas/sites.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

// Counts of a site's quanta. While no site has 255, a byte holds them, offset by 128 for the signed comparison.
struct FewQuanta {
    using Count = Signed;
    static constexpr bool may_overflow = false;
    HOPFLOOM_INLINE static Count none() { return Signed(splat(128)); }
    HOPFLOOM_INLINE static Count of(Bytes n) { return Signed(n); }
    HOPFLOOM_INLINE static Count of(Wide n) { return Signed(low_bytes(n)); }
    HOPFLOOM_INLINE static Bytes bytes(Count n) { return Bytes(n); }
    HOPFLOOM_INLINE static Wide wide(Count n) { return widen(Bytes(n)); }
};

struct ManyQuanta {
    using Count = Wide;
    static constexpr bool may_overflow = true;
    HOPFLOOM_INLINE static Count none() { return {}; }
    HOPFLOOM_INLINE static Count of(Bytes n) { return widen(n); }
    HOPFLOOM_INLINE static Count of(Wide n) { return n; }
    HOPFLOOM_INLINE static Bytes bytes(Count n) { return low_bytes(n); }
    HOPFLOOM_INLINE static Wide wide(Count n) { return n; }
};

// Where the quanta of channels i and j go: one channel, and above it the other. Idle lanes get `at_rest`.
HOPFLOOM_INLINE Wide outcome(const Outcomes& outcomes, uint64_t colliding, Bytes i, Bytes j, Wide draw) {
    uint16_t lists[lanes], draws[lanes], chosen[lanes];
    Wide wide = widen(i) * Wide::all(channels + 1) + widen(j);
    __builtin_memcpy(lists, &wide, sizeof wide), __builtin_memcpy(draws, &draw, sizeof wide);
    wide = Wide::all(at_rest * 0x101);
    __builtin_memcpy(chosen, &wide, sizeof wide);
    for (; colliding; colliding &= colliding - 1) {
        const unsigned lane = __builtin_ctzll(colliding), at = lane / parts + lane % parts * (lanes / parts);
        const Outcomes::List list = outcomes.lists[lists[at]];
        chosen[at] = outcomes.pairs[list.start + (uint32_t{list.size} * draws[at] >> 16)];
    }
    __builtin_memcpy(&wide, chosen, sizeof wide);
    return wide;
}

// The quanta are lined up by channel, and `ends[c]` is where channel c ends. A comparison gives -1 where it holds.
template <class Quanta>
[[gnu::noinline]] void collide_as(Sites& s) {
    using Count = typename Quanta::Count;
    Bytes* const moving = s.to_fill(block::moving);
    const Count start = Quanta::none();
    Count ends[channels], end = start;
    for (int c = 0; c < channels; ++c) ends[c] = end = end + Quanta::of(moving[c]);
    if (s.rules.rest_collides) end = end + Quanta::of(s.rest);
    const Wide all = Quanta::wide(end - start), limit = Wide::all(s.rules.collisions);
    const Wide pairs = multiply_high(all, Wide::all(32768));
    const Bytes rounds = select(low_bytes(pairs > limit), low_bytes(limit), low_bytes(pairs));

    Wide spare{};
    for (int t = 0; t < s.rules.collisions; ++t) {
        const Bytes active = at_least(rounds, t + 1);
        const uint64_t active_lanes = bits(active);
        if (!active_lanes) break;

        // Two rounds share three words.
        Wide draws[3];
        const Rng::Word word = s.rng.draws(colliding, (3 * t + 1) / 2);
        if (t % 2) draws[0] = spare, draws[1] = word.low, draws[2] = word.high;
        else {
            const Rng::Word next = s.rng.draws(colliding, 3 * t / 2 + 1);
            draws[0] = word.low, draws[1] = word.high, draws[2] = next.low, spare = next.high;
        }
        Count first = start + Quanta::of(multiply_high(draws[0], all));
        Count second = start + Quanta::of(multiply_high(draws[1], all - Wide::all(1)));
        second = second + Quanta::of(splat(1)) + (first > second);  // its place before the first was taken out
        const Count idle = Quanta::of(~active & 1) > Quanta::of(Bytes{});
        first = first ^ ((first ^ end) & idle), second = second ^ ((second ^ end) & idle);

        Count from_first = Quanta::of(splat(at_rest)), from_second = from_first;
#pragma GCC unroll 18
        for (int c = 0; c < channels; ++c) {
            const Count loses_first = ends[c] > first, loses_second = ends[c] > second;
            from_first = from_first + loses_first, from_second = from_second + loses_second;
            ends[c] = ends[c] + loses_first + loses_second;
        }
        const Bytes i = Quanta::bytes(from_first), j = Quanta::bytes(from_second);
        const Wide both = outcome(*s.rules.outcomes, active_lanes, i, j, draws[2]);
        Bytes k = low_bytes(both), l = high_bytes(both);

        if constexpr (Quanta::may_overflow) {
            Bytes in_k{}, in_l{}, before{};
            for (int c = 0; c <= channels; ++c) {
                const Bytes after = c < channels ? Quanta::bytes(ends[c]) : Quanta::bytes(end) - 2;
                in_k |= (after - before) & is(k, c), in_l |= (after - before) & is(l, c), before = after;
            }
            const Bytes full = is(in_k, 255) | is(in_l, 255) | (Bytes(k == l) & is(in_k, 254));
            k = select(full, i, k), l = select(full, j, l);
        }
        const Count to_first = Quanta::of(k), to_second = Quanta::of(l);
#pragma GCC unroll 18
        for (int c = 0; c < channels; ++c) {
            const Count next = Quanta::of(splat(c + 1));
            ends[c] = ends[c] - (next > to_first) - (next > to_second);
        }
    }

    for (int c = 0; c < channels; ++c) moving[c] = Quanta::bytes(ends[c] - (c ? ends[c - 1] : start));
    if (s.rules.rest_collides) s.rest = Quanta::bytes(end - ends[channels - 1]);
}

HOPFLOOM_INLINE void collide(Sites& s) {
    if (!s.rules.collisions) return;
    const Bytes quanta = add_saturating(s.total_of(block::moving), s.rules.rest_collides ? s.rest : Bytes{});
    if (any(is(quanta, 255))) collide_as<ManyQuanta>(s);
    else if (any(quanta & 254)) collide_as<FewQuanta>(s);
}

}  // namespace hopfloom::gas::HOPFLOOM_ISA
