// A set of tiles, one bit each.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hopfloom {

class TileSet {
  public:
    // Holds tiles 0 to `tiles` - 1, and as many as `margin` more on either side.
    explicit TileSet(int tiles = 0, int margin = 0)
        : words_((tiles + 63) / 64), pad_(margin ? margin / 64 + 2 : 0), bits_(words_ + 2 * pad_) {}

    int words() const { return words_; }
    uint64_t* data() { return bits_.data() + pad_; }
    const uint64_t* data() const { return bits_.data() + pad_; }

    bool has(int tile) const { return data()[tile >> 6] >> (tile & 63) & 1; }
    void add(int tile) { data()[tile >> 6] |= uint64_t{1} << (tile & 63); }
    void fill() { std::fill(bits_.begin(), bits_.end(), ~uint64_t{0}); }
    void clear() { std::fill(bits_.begin(), bits_.end(), 0); }

    bool any() const {
        return std::any_of(data(), data() + words_, [](uint64_t word) { return word != 0; });
    }

    int count() const {
        int tiles = 0;
        for (int w = 0; w < words_; ++w) tiles += __builtin_popcountll(data()[w]);
        return tiles;
    }

    // Takes the other's tiles, and empties the margin.
    void assign(const TileSet& other) {
        for (int w = -pad_; w < words_ + pad_; ++w) data()[w] = w >= 0 && w < words_ ? other.data()[w] : 0;
    }

    void unite(const TileSet& other) {
        for (int w = 0; w < words_; ++w) data()[w] |= other.data()[w];
    }

    void intersect(const TileSet& other) {
        for (int w = 0; w < words_; ++w) data()[w] &= other.data()[w];
    }

    // The 64 bits from tile 64 * word + shift on. The margin must cover the shift.
    uint64_t shifted(int word, int shift) const {
        const uint64_t* from = data() + word + (shift >> 6);
        const int bit = shift & 63;
        return from[0] >> bit | from[1] << 1 << (63 - bit);
    }

    // Adds the tiles that lie `shift` beyond those of `bits`, which stand for a word. The margin must cover them.
    void add_shifted(int word, int shift, uint64_t bits) {
        uint64_t* to = data() + word + (shift >> 6);
        const int bit = shift & 63;
        to[0] |= bits << bit, to[1] |= bits >> 1 >> (63 - bit);
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (int w = 0; w < words_; ++w)
            for (uint64_t left = data()[w]; left; left &= left - 1) visit(64 * w + __builtin_ctzll(left));
    }

  private:
    int words_, pad_;
    std::vector<uint64_t> bits_;
};

}  // namespace hopfloom
