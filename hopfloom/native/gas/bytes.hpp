// The gas's lane type: a byte for each of as many sites as a vector holds, or for one site in the reference kernel.
//
// A mask is a `Bytes` of 0 and 255. As in common/simd.hpp, all of this stays in its instruction set's namespace.
#pragma once

#include "common/simd.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

#ifdef HOPFLOOM_ONE_LANE
inline constexpr int lanes = 1, parts = 1;
#undef HOPFLOOM_INTRINSIC
#else
using hopfloom::HOPFLOOM_ISA::Register;
inline constexpr int lanes = sizeof(Register), parts = 2;
#endif

using Bytes = uint8_t __attribute__((vector_size(lanes)));
using Signed = int8_t __attribute__((vector_size(lanes)));
using Shorts = int16_t __attribute__((vector_size(2 * lanes / parts)));
using UnsignedShorts = uint16_t __attribute__((vector_size(2 * lanes / parts)));
using Ints = uint32_t __attribute__((vector_size(4 * lanes / parts / parts)));
using Longs = int64_t __attribute__((vector_size(lanes < 8 ? 8 : lanes)));

HOPFLOOM_INLINE Bytes splat(int value) { return Bytes{} + uint8_t(value); }
HOPFLOOM_INLINE Bytes load(const uint8_t* from) {
    Bytes bytes;
    __builtin_memcpy(&bytes, from, sizeof bytes);
    return bytes;
}
HOPFLOOM_INLINE void store(uint8_t* to, Bytes bytes) { __builtin_memcpy(to, &bytes, sizeof bytes); }

HOPFLOOM_INLINE Bytes min(Bytes a, Bytes b) { return a < b ? a : b; }
HOPFLOOM_INLINE Bytes min(Bytes a, Bytes b, Bytes c) { return min(min(a, b), c); }
HOPFLOOM_INLINE Bytes select(Bytes mask, Bytes yes, Bytes no) { return (mask & yes) | (~mask & no); }
HOPFLOOM_INLINE Bytes is(Bytes a, int value) { return Bytes(a == splat(value)); }
HOPFLOOM_INLINE Bytes at_least(Bytes a, int value) { return Bytes(a >= splat(value)); }
HOPFLOOM_INLINE Bytes nonzero(Bytes a) { return ~is(a, 0); }

#ifdef HOPFLOOM_INTRINSIC
HOPFLOOM_INLINE Bytes add_saturating(Bytes a, Bytes b) {
    return Bytes(HOPFLOOM_INTRINSIC(adds_epu8)(Register(a), Register(b)));
}
HOPFLOOM_INLINE Longs partial_sums(Bytes a) { return Longs(HOPFLOOM_INTRINSIC(sad_epu8)(Register(a), Register{})); }
#else
HOPFLOOM_INLINE Bytes add_saturating(Bytes a, Bytes b) { return a + min(~a, b); }
HOPFLOOM_INLINE Longs partial_sums(Bytes a) {
    Longs sums{};
    for (int l = 0; l < lanes; ++l) sums[0] += a[l];
    return sums;
}
#endif

// A bit for each lane of a mask.
HOPFLOOM_INLINE uint64_t bits(Bytes mask) {
#if !defined(HOPFLOOM_INTRINSIC)
    uint64_t set = 0;
    for (int l = 0; l < lanes; ++l) set |= uint64_t(mask[l] & 1) << l;
    return set;
#elif defined(__AVX512BW__)
    return _mm512_movepi8_mask(Register(mask));
#else
    return uint32_t(HOPFLOOM_INTRINSIC(movemask_epi8)(Register(mask)));
#endif
}

// Sixteen bits for each lane. A vector's even lanes are in one part and its odd lanes in the other.
struct Wide {
    Shorts part[parts];

    template <class Make>
    HOPFLOOM_INLINE static Wide of(Make make) {
        Wide wide;
        for (int p = 0; p < parts; ++p) wide.part[p] = Shorts(make(p));
        return wide;
    }
    HOPFLOOM_INLINE static Wide all(int value) {
        return of([&](int) { return Shorts{} + int16_t(value); });
    }
    HOPFLOOM_INLINE UnsignedShorts bits(int p) const { return UnsignedShorts(part[p]); }
};

#define HOPFLOOM_WIDE_OPERATOR(op)                                      \
    HOPFLOOM_INLINE Wide operator op(Wide a, Wide b) {                  \
        return Wide::of([&](int p) { return a.part[p] op b.part[p]; }); \
    }
HOPFLOOM_WIDE_OPERATOR(+)
HOPFLOOM_WIDE_OPERATOR(-)
HOPFLOOM_WIDE_OPERATOR(*)
HOPFLOOM_WIDE_OPERATOR(&)
HOPFLOOM_WIDE_OPERATOR(^)
HOPFLOOM_WIDE_OPERATOR(>)
#undef HOPFLOOM_WIDE_OPERATOR

#ifdef HOPFLOOM_ONE_LANE
HOPFLOOM_INLINE bool any(Bytes a) { return a[0]; }
HOPFLOOM_INLINE Wide widen(Bytes a) { return Wide::all(a[0]); }
HOPFLOOM_INLINE Bytes low_bytes(Wide a) { return splat(a.part[0][0]); }
HOPFLOOM_INLINE Bytes high_bytes(Wide a) { return splat(a.part[0][0] >> 8); }
HOPFLOOM_INLINE Bytes times(Bytes a, int factor) { return splat(a[0] * factor); }
HOPFLOOM_INLINE Wide multiply_high(Wide a, Wide b) { return Wide::all(uint32_t(a.bits(0)[0]) * b.bits(0)[0] >> 16); }
HOPFLOOM_INLINE Wide low_halves(const Ints* words) { return Wide::all(words[0][0]); }
HOPFLOOM_INLINE Wide high_halves(const Ints* words) { return Wide::all(words[0][0] >> 16); }
#else
HOPFLOOM_INLINE bool any(Bytes a) { return hopfloom::HOPFLOOM_ISA::any(Shorts(a)); }
HOPFLOOM_INLINE Wide widen(Bytes a) { return {{Shorts(a) & 255, Shorts(UnsignedShorts(a) >> 8)}}; }
HOPFLOOM_INLINE Bytes low_bytes(Wide a) { return Bytes((a.bits(0) & 255) | a.bits(1) << 8); }
HOPFLOOM_INLINE Bytes high_bytes(Wide a) { return Bytes(a.bits(0) >> 8 | (a.bits(1) & 0xFF00)); }
// No product may exceed 255.
HOPFLOOM_INLINE Bytes times(Bytes a, int factor) { return Bytes(Shorts(a) * int16_t(factor)); }
HOPFLOOM_INLINE Wide multiply_high(Wide a, Wide b) {
    return Wide::of([&](int p) { return hopfloom::HOPFLOOM_ISA::multiply_high(a.part[p], b.part[p]); });
}
// Of 32 bits for each lane, where `words[k]` has lanes k, k + 4, k + 8 and so on.
HOPFLOOM_INLINE Wide low_halves(const Ints* words) {
    return Wide::of([&](int p) { return (words[p] & 0xFFFF) | words[p + 2] << 16; });
}
HOPFLOOM_INLINE Wide high_halves(const Ints* words) {
    return Wide::of([&](int p) { return words[p] >> 16 | (words[p + 2] & 0xFFFF0000); });
}
#endif

}  // namespace hopfloom::gas::HOPFLOOM_ISA
