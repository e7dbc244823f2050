// The gas's randomness. Every draw is a function of the seed, the tick, the site, the rule and an index.
#pragma once

#include "gas/bytes.hpp"
#include "gas/kernel.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

// clang-format off
enum Rule { boiling = 1, radiating, annihilating, decaying, kicking, capturing, colliding, ties, beating, dragging,
            absorbing, reddening, scattering, trapping, nucleating, fusing, crossing };
// clang-format on

// The share `rate` / 256 of `n`, rounded by a roll.
HOPFLOOM_INLINE Bytes part(Bytes n, Wide rate, Bytes roll) { return high_bytes(widen(n) * rate + widen(roll)); }
HOPFLOOM_INLINE Bytes part(Bytes n, int rate, Bytes roll) { return part(n, Wide::all(rate), roll); }

// For a divisor from 1 to 4. (85n + 85) / 256 is n / 3 for every byte.
HOPFLOOM_INLINE Bytes divide(Bytes n, int divisor) {
    return part(n, divisor == 3 ? 85 : 256 >> divisor / 2, splat(divisor == 3 ? 85 : 0));
}

// One of 0 to n - 1, by a 16-bit draw.
HOPFLOOM_INLINE Bytes pick(Wide draw, Bytes n) { return low_bytes(multiply_high(draw, widen(n))); }
HOPFLOOM_INLINE Bytes pick(Wide draw, int n) { return low_bytes(multiply_high(draw, Wide::all(n))); }

class Rng {
  public:
    struct Word {
        Wide low, high;
    };

    Rng(const Rules& rules, uint32_t first_site) : rules_(rules), first_site_(first_site) {}

    // The draws of picks 2k and 2k + 1.
    HOPFLOOM_INLINE Word draws(Rule rule, int k) { return word(rule, 32 + k); }

    // The roll of `rest` or `excitation`.
    [[gnu::noinline]] Bytes roll(Rule rule) {
        return rules_.clockwork ? clock(rule, at_rest) : low_bytes(word(rule, at_rest / 4).high);
    }

    // A roll for each channel, of mass or of light at frequency `nu`. They last until the next call.
    [[gnu::noinline]] const Bytes* rolls(Rule rule, int nu = 1) {
        const int first = channels * (nu - 1);
        if (rules_.clockwork) {
            for (int c = 0; c < channels; ++c) rolls_[c] = clock(rule, first + c);
            return rolls_;
        }
        for (int d = 0; d < 5; ++d) {
            const auto [low, high] = word(rule, first / 4 + d);
            Bytes* const four = rolls_ + 4 * d;
            four[0] = low_bytes(low), four[1] = high_bytes(low), four[2] = low_bytes(high), four[3] = high_bytes(high);
        }
        return rolls_ + first % 4;
    }

  private:
    static constexpr int quarters = parts * parts;

    // All of `mix` but its last step.
    template <class Value>
    HOPFLOOM_INLINE static Value stir(Value h) {
        h = (h ^ h >> 16) * 0x7FEB352Du;
        return (h ^ h >> 15) * 0x846CA68Bu;
    }
    template <class Value>
    HOPFLOOM_INLINE static Value mix(Value h) {
        h = stir(h);
        return h ^ h >> 16;
    }

    [[gnu::noinline]] void prepare() {
        const uint32_t key = mix(mix(rules_.clockwork ? 0 : rules_.seed) + uint32_t(rules_.tick));
        Ints sites;
        for (int l = 0; l < lanes / quarters; ++l) sites[l] = quarters * l;
        for (int q = 0; q < quarters; ++q) base_[q] = mix(mix(sites + (first_site_ + q)) ^ key);
        prepared_ = true;
    }

    HOPFLOOM_INLINE Word word(Rule rule, int d) {
        if (!prepared_) prepare();
        Ints words[quarters];
        for (int q = 0; q < quarters; ++q) words[q] = stir(base_[q] + 0x9E3779B9u * uint32_t(1024 * rule + d));
        const Wide high = high_halves(words);
        return {low_halves(words) ^ high, high};
    }

    HOPFLOOM_INLINE Bytes clock(Rule rule, int k) const {
        Bytes offsets;
        for (int l = 0; l < lanes; ++l) offsets[l] = uint8_t(101 * l);
        return offsets + uint8_t(159 * uint32_t(rules_.tick) + 101 * first_site_ + 59 * k + 37 * rule);
    }

    const Rules& rules_;
    const uint32_t first_site_;
    bool prepared_ = false;  // many tiles never need a random number
    Ints base_[quarters];
    Bytes rolls_[20];
};

}  // namespace hopfloom::gas::HOPFLOOM_ISA
