// Tiles packed for a snapshot. Most values are small, so a tile is cut into twelve planes of four bits a node, and
// only the planes that differ from vacuum are kept.
#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "field/kernel.hpp"

namespace hopfloom {

inline constexpr Tile vacuum = [] {
    Tile tile{};
    for (int16_t& heat : tile.heat.at) heat = vacuum_heat;
    return tile;
}();

using Plane = uint64_t __attribute__((vector_size(tile_nodes / 2)));

class Planes {
  public:
    explicit Planes(const Tile& tile) {
        std::memcpy(&planes_, &tile, sizeof tile);
        toggle_vacuum();
        transpose();
    }

    // Reads the planes whose bits are set in `kept`, and moves `from` past them. It may look one plane further.
    Planes(uint16_t kept, const Plane*& from) {
        for (int k = 0; k < count; ++k) {
            const uint64_t has = kept >> k & 1;
            planes_[k] = *from & -has, from += has;
        }
    }

    // A bit for each plane that differs from vacuum.
    uint16_t kept() const {
        uint16_t bits = 0;
        for (int k = 0; k < count; ++k) bits |= ((planes_[k][0] | planes_[k][1]) != 0) << k;
        return bits;
    }

    // Writes the `kept` planes, and moves `to` past them. It may write one plane further.
    void write(uint16_t kept, Plane*& to) const {
        for (int k = 0; k < count; ++k) *to = planes_[k], to += kept >> k & 1;
    }

    void unpack(Tile& tile) && {
        transpose();
        toggle_vacuum();
        std::memcpy(&tile, &planes_, sizeof tile);
    }

  private:
    static constexpr int count = sizeof(Tile) / sizeof(Plane);

    void toggle_vacuum() {
        const auto blank = std::bit_cast<std::array<Plane, count>>(vacuum);
        for (int k = 0; k < count; ++k) planes_[k] ^= blank[k];
    }

    // In each register's four vectors, swaps digit i of vector j with digit j of vector i. It is its own inverse.
    void transpose() {
        const auto swap = [](Plane& high, Plane& low, int shift, uint64_t mask) {
            const Plane difference = (high >> shift ^ low) & mask;
            high ^= difference << shift, low ^= difference;
        };
        for (Plane* four = planes_.data(); four < planes_.data() + count; four += 4) {
            for (const int k : {0, 1}) swap(four[k], four[k + 2], 8, 0x00FF'00FF'00FF'00FF);
            for (const int k : {0, 2}) swap(four[k], four[k + 1], 4, 0x0F0F'0F0F'0F0F'0F0F);
        }
    }

    std::array<Plane, count> planes_;
};

}  // namespace hopfloom
