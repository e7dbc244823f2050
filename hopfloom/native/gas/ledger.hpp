// The functions through which the rules record what they do to the ledger.
#pragma once

#include "gas/bytes.hpp"
#include "gas/kernel.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

// Only the reference kernel counts exchanged mass and momentum as they happen. For the others, the engine finds them by
// subtraction.
inline constexpr bool counts_exchanges = lanes == 1;

struct [[gnu::may_alias]] Ledger {
    Longs present[plane_count], escaped[(1 + frequencies) * channels], spent;
    Account exchanged;

    HOPFLOOM_INLINE void escape(int b, int c, Bytes count) { escaped[first_plane(b) + c] += partial_sums(count); }

    // The lattice takes up the momentum of `count` quanta of energy `each` on channel `c`.
    HOPFLOOM_INLINE void take_up(Bytes c, Bytes count, int each = 1) {
        if constexpr (counts_exchanges)
            for (int k = 0; k < 3; ++k) exchanged.momentum[k] += velocity[c[0]][k] * count[0] * each;
    }
    HOPFLOOM_INLINE void take_up(int c, Bytes count, int each = 1) { take_up(splat(c), count, each); }

    // `count` times `each` quanta of mass become light or excitation.
    HOPFLOOM_INLINE void convert(Bytes count, int each = 1) {
        if constexpr (counts_exchanges) exchanged.mass += count[0] * each;
    }

    void settle(Tally& tally) {
        const auto drain = [](Longs& sums) {
            int64_t total = 0;
            for (unsigned l = 0; l < sizeof sums / sizeof total; ++l) total += sums[l];
            sums = Longs{};
            return total;
        };
        for (int p = 0; p < plane_count; ++p) tally.present[p] += drain(present[p]);
        for (int p = 0; p < (1 + frequencies) * channels; ++p) tally.escaped[p] += drain(escaped[p]);
        tally.spent += drain(spent);
        tally.exchanged.mass += exchanged.mass;
        for (int k = 0; k < 3; ++k) tally.exchanged.momentum[k] += exchanged.momentum[k];
        exchanged = {};
    }
};
static_assert(sizeof(Ledger) <= sizeof(Sums));

}  // namespace hopfloom::gas::HOPFLOOM_ISA
