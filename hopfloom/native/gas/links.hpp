// How the sites of a tile read their neighbours' messages, and write their own.
//
// A layer's plane is its rows end to end, so a hop is one unaligned load, or a choice among three: odd rows are
// staggered, and a row's ends wrap round. Spare rows at either end of the plane do the wrapping in y.
#pragma once

#include "gas/bytes.hpp"
#include "gas/kernel.hpp"

namespace hopfloom::gas::HOPFLOOM_ISA {

class Links {
  public:
    HOPFLOOM_INLINE Links(const LayerJob& job, const Rules& rules, int tile)
        : job_(job),
          rules_(rules),
          tile_(tile),
          marks_(reinterpret_cast<const Bytes*>(job.marks) + tile * mark::count) {
        const Bytes crossing = rules.periodic ? Bytes{} : marks_[mark::edges];
        bounded = job.beyond[0] || job.beyond[4] || any(crossing | ~marks_[mark::real]);
    }

    // Whether the neighbour along channel c is in the box.
    HOPFLOOM_INLINE Bytes inside(int c) { return bounded ? insides()[c] : splat(255); }

    HOPFLOOM_INLINE Bytes own_crowd() const { return load(job_.crowds[2] + place()); }

    // By channel, the crowd of the neighbour along it, or 0.
    HOPFLOOM_INLINE const Bytes* crowds() {
        if (!crowds_known_) gather(job_.crowds, 0, 0, crowds_ + axes, crowds_);
        crowds_known_ = true;
        return crowds_;
    }

    HOPFLOOM_INLINE bool may_hear(int kind) const { return job_.incoming[tile_] & bit(kind); }

    // Sets `heard[c]` to what came along channel c, or 0. Returns the union of them all.
    HOPFLOOM_INLINE Bytes hear(int kind, Bytes* heard) {
        return gather(job_.messages, kind * channels * job_.stride, job_.stride, heard, heard + axes);
    }

    HOPFLOOM_INLINE bool has_said(int kind) const { return job_.sent[tile_].written & bit(kind); }
    // The spare rows begin within a layer's last tile.
    HOPFLOOM_INLINE Bytes said(int kind, int c) const {
        return load(plane(kind) + c * job_.stride) & marks_[mark::real];
    }

    template <class Words>
    HOPFLOOM_INLINE void say(int kind, Words to_channel) {
        uint8_t* const first = plane(kind);
        const int64_t stride = job_.stride;
        Bytes by_layer[near_layers]{};
#pragma GCC unroll 18
        for (int c = 0; c < channels; ++c) {
            const Bytes words = to_channel(c);
            store(first + c * stride, words);
            by_layer[2 + velocity[c][2]] |= words;
        }
#pragma GCC unroll 5
        for (int k = 0; k < near_layers; ++k) saying_.towards[k] |= any(by_layer[k]) << kind;
        saying_.written |= bit(kind);
    }

    // Wipes what the planes still hold of an earlier layer's messages.
    HOPFLOOM_INLINE void finish_saying() {
        for (unsigned stale = job_.sent[tile_].written & ~saying_.written; stale; stale &= stale - 1)
            for (int c = 0; c < channels; ++c) store(plane(__builtin_ctz(stale)) + c * job_.stride, Bytes{});
        job_.sent[tile_] = saying_;
    }

    bool bounded;  // some lane lacks a neighbour

  private:
    HOPFLOOM_INLINE int64_t place() const { return int64_t{tile_} * lanes; }
    HOPFLOOM_INLINE uint8_t* plane(int kind) const {
        return job_.messages[2] + kind * channels * job_.stride + place();
    }

    HOPFLOOM_INLINE const Bytes* insides() {
        if (!insides_known_) find_insides();
        return insides_;
    }

    [[gnu::noinline]] void find_insides() {
        const Bytes edges = rules_.periodic ? Bytes{} : marks_[mark::edges], real = marks_[mark::real];
#pragma GCC unroll 18
        for (int c = 0; c < channels; ++c) {
            const int* const v = velocity[c];
            const Bytes within = is(edges & splat(edge_bit(0, v[0]) | edge_bit(1, v[1])), 0) & real;
            insides_[c] = job_.beyond[2 + v[2]] ? Bytes{} : within;
        }
        insides_known_ = true;
    }

    // Plane c of the neighbour that channel c comes from. The first nine go to `low` and the others to `high`.
    [[gnu::noinline]] Bytes gather(const uint8_t* const* layers, int64_t start, int64_t stride, Bytes* low,
                                   Bytes* high) {
        const Bytes* const in_box = bounded ? insides() : nullptr;
        const int64_t row = job_.row;
        const Bytes odd = marks_[mark::odd_x];
        Bytes wraps[5], all{};
        const uint8_t* origins[5];
#pragma GCC unroll 5
        for (int k = 0; k < 5; ++k) {
            wraps[k] = nonzero(marks_[mark::edges] & splat(edge_bit(0, k - 2)));
            origins[k] = layers[k] + start + place();
        }
#pragma GCC unroll 18
        for (int c = 0; c < channels; ++c) {
            const int* const v = velocity[opposite(c)];
            const uint8_t* const from = origins[2 + v[2]] + c * stride + v[1] * row;
            const int step = v[0] > 0 ? 1 : -1;
            Bytes value = load(from);
            if (v[0]) {
                const Bytes next = load(from + step);
                value = v[0] == 1 ? select(odd, next, value) : v[0] == -1 ? select(odd, value, next) : next;
                value = select(wraps[2 + v[0]], load(from + step * (1 - row)), value);
            }
            if (in_box) value &= in_box[opposite(c)];
            all |= value;
            (c < axes ? low[c] : high[c - axes]) = value;
        }
        return all;
    }

    const LayerJob& job_;
    const Rules& rules_;
    const int tile_;
    const Bytes* const marks_;
    Sent saying_{};
    bool crowds_known_ = false, insides_known_ = false;
    Bytes crowds_[channels], insides_[channels];
};

}  // namespace hopfloom::gas::HOPFLOOM_ISA
