// A vector of 16-bit lanes as wide as the instruction set, and the operations that C++ has no operator for.
//
// This header is compiled once per instruction set. All of it stays inside that set's namespace, or the linker
// could keep one AVX copy of a function for every caller.
#pragma once

#include <cstdint>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define HOPFLOOM_INLINE [[gnu::always_inline]] inline

namespace hopfloom::HOPFLOOM_ISA {

#if defined(__AVX512BW__)
#define HOPFLOOM_INTRINSIC(name) _mm512_##name
using Register = __m512i;
#elif defined(__AVX2__)
#define HOPFLOOM_INTRINSIC(name) _mm256_##name
using Register = __m256i;
#elif defined(__SSE2__)
#define HOPFLOOM_INTRINSIC(name) _mm_##name
using Register = __m128i;
#else
using Register = int64_t __attribute__((vector_size(16)));
#endif

using Lanes = int16_t __attribute__((vector_size(sizeof(Register))));
using Unsigned = uint16_t __attribute__((vector_size(sizeof(Register))));
using Pairs = int32_t __attribute__((vector_size(sizeof(Register))));
using UnsignedPairs = uint32_t __attribute__((vector_size(sizeof(Register))));
using Floats = float __attribute__((vector_size(sizeof(Register))));
inline constexpr int lane_count = sizeof(Lanes) / sizeof(int16_t);

HOPFLOOM_INLINE Lanes load(const int16_t* from) {
    Lanes lanes;
    __builtin_memcpy(&lanes, from, sizeof lanes);
    return lanes;
}
HOPFLOOM_INLINE void store(int16_t* to, Lanes lanes) { *reinterpret_cast<Lanes*>(to) = lanes; }

HOPFLOOM_INLINE Lanes min(Lanes a, Lanes b) { return a < b ? a : b; }
HOPFLOOM_INLINE Lanes max(Lanes a, Lanes b) { return a > b ? a : b; }

// An optimisation barrier. Without it GCC rebuilds a constant on every turn of a loop, and multiplies by one with three
// or four shifts and adds.
HOPFLOOM_INLINE Lanes opaque(Lanes a) {
#ifdef __SSE2__
    asm("" : "+v"(a));
#endif
    return a;
}

// Lanes are signed. From here on they are read as 0 to 65,535.

HOPFLOOM_INLINE Lanes min_unsigned(Lanes a, Lanes b) {
    const Unsigned x = Unsigned(a), y = Unsigned(b);
    return Lanes(x < y ? x : y);
}
HOPFLOOM_INLINE Lanes max_unsigned(Lanes a, Lanes b) {
    const Unsigned x = Unsigned(a), y = Unsigned(b);
    return Lanes(x > y ? x : y);
}
template <uint16_t Divisor>
HOPFLOOM_INLINE Lanes divide(Lanes a) {
    return Lanes(Unsigned(a) / Divisor);
}

#ifdef HOPFLOOM_INTRINSIC
HOPFLOOM_INLINE Lanes add_saturating(Lanes a, Lanes b) {
    return Lanes(HOPFLOOM_INTRINSIC(adds_epu16)(Register(a), Register(b)));
}
HOPFLOOM_INLINE Lanes subtract_saturating(Lanes a, Lanes b) {
    return Lanes(HOPFLOOM_INTRINSIC(subs_epu16)(Register(a), Register(b)));
}
HOPFLOOM_INLINE Lanes multiply_high(Lanes a, Lanes b) {
    return Lanes(HOPFLOOM_INTRINSIC(mulhi_epu16)(Register(a), Register(b)));
}
HOPFLOOM_INLINE Pairs add_signed_pairs(Lanes a) {
    return Pairs(HOPFLOOM_INTRINSIC(madd_epi16)(Register(a), Register(opaque(Lanes{} + 1))));
}
#else
HOPFLOOM_INLINE Lanes add_saturating(Lanes a, Lanes b) { return a + min_unsigned(~a, b); }
HOPFLOOM_INLINE Lanes subtract_saturating(Lanes a, Lanes b) { return a - min_unsigned(a, b); }
HOPFLOOM_INLINE Lanes multiply_high(Lanes a, Lanes b) {
    using Wide = uint32_t __attribute__((vector_size(2 * sizeof(Lanes))));
    const Wide product = __builtin_convertvector(Unsigned(a), Wide) * __builtin_convertvector(Unsigned(b), Wide);
    return __builtin_convertvector(product >> 16, Lanes);
}
HOPFLOOM_INLINE Pairs add_signed_pairs(Lanes a) { return (Pairs(a) << 16 >> 16) + (Pairs(a) >> 16); }
#endif

// Rounds down. Single precision is exact for every 16-bit argument.
HOPFLOOM_INLINE Lanes square_root(Lanes a) {
    const auto root = [](Pairs whole) {
        Floats x = __builtin_convertvector(whole, Floats);
#ifdef HOPFLOOM_INTRINSIC
        x = HOPFLOOM_INTRINSIC(sqrt_ps)(x);
#else
        for (int i = 0; i < lane_count / 2; ++i) x[i] = __builtin_sqrtf(x[i]);
#endif
        return __builtin_convertvector(x, Pairs);
    };
    return Lanes(root(Pairs(a) & 0xFFFF) | root(Pairs(UnsignedPairs(a) >> 16)) << 16);
}

HOPFLOOM_INLINE bool any(Lanes a) {
#if defined(__AVX512BW__)
    return _mm512_test_epi32_mask(Register(a), Register(a)) != 0;
#elif defined(__AVX2__)
    return !_mm256_testz_si256(Register(a), Register(a));
#else
    return (Register(a)[0] | Register(a)[1]) != 0;
#endif
}

// Combines the two halves of a vector, again and again, down to one lane.
template <class Lane, int Bytes, class Combine>
HOPFLOOM_INLINE Lane fold(const void* vector, Combine combine) {
    typedef Lane Half __attribute__((vector_size(Bytes / 2)));
    Half halves[2];
    __builtin_memcpy(halves, vector, Bytes);
    if constexpr (Bytes == 2 * sizeof(Lane)) return combine(halves[0][0], halves[1][0]);
    else {
        const Half half = combine(halves[0], halves[1]);
        return fold<Lane, Bytes / 2>(&half, combine);
    }
}

HOPFLOOM_INLINE int32_t total(Pairs a) {
    return fold<int32_t, sizeof a>(&a, [](auto x, auto y) { return x + y; });
}

HOPFLOOM_INLINE int16_t largest(Lanes a) {
    return fold<int16_t, sizeof a>(&a, [](auto x, auto y) { return x > y ? x : y; });
}

}  // namespace hopfloom::HOPFLOOM_ISA
