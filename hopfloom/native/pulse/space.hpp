// The periodic square on which the pulse lives, and its random numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "common/pool.hpp"

namespace hopfloom::pulse {

struct Vector {
    double x = 0, y = 0;

    // The arithmetic is on both parts at once, which compilers do not reliably find for themselves.
    using Both = double __attribute__((vector_size(16)));
    Both both() const { return Both{x, y}; }
    static Vector of(Both parts) { return {parts[0], parts[1]}; }

    Vector operator+(Vector other) const { return of(both() + other.both()); }
    Vector operator-(Vector other) const { return of(both() - other.both()); }
    Vector operator*(double factor) const { return of(both() * factor); }
    void operator+=(Vector other) { *this = *this + other; }
    void operator-=(Vector other) { *this = *this - other; }
    double squared() const { return x * x + y * y; }
    double length() const { return std::sqrt(squared()); }
    Vector turned() const { return {-y, x}; }  // from +x toward +y
};

// The side is a power of two, and every index is masked, so no position can lead outside an array.
struct Space {
    int side;

    int cells() const { return side * side; }
    int index(int x, int y) const { return (y & (side - 1)) * side + (x & (side - 1)); }
    int cell(Vector at) const { return index(int(at.x + 0.5), int(at.y + 0.5)); }

    // Both take what lies less than one side outside the field.
    Vector wrapped(Vector at) const { return {wrapped(at.x), wrapped(at.y)}; }
    Vector offset(Vector from, Vector to) const { return {shortest(to.x - from.x), shortest(to.y - from.y)}; }

    // Calls visit(cell, offset, distance) once for each cell nearer than `radius`.
    template <class Visit>
    void around(Vector middle, double radius, Visit visit) const {
        const double half = std::fmin(radius, side / 2);
        const int left = int(std::ceil(middle.x - half)), bottom = int(std::ceil(middle.y - half));
        const int width = std::min(side, int(2 * half) + 1);
        for (int row = 0; row < width; ++row)
            for (int column = 0; column < width; ++column) {
                const Vector away{left + column - middle.x, bottom + row - middle.y};
                if (away.squared() < radius * radius) visit(index(left + column, bottom + row), away, away.length());
            }
    }

  private:
    double wrapped(double x) const {
        if (x >= 0 && x < side) [[likely]]
            return x;
        if (x < 0) x += side;
        return x < side ? x : x - side;  // a tiny negative number has just rounded to the side
    }
    double shortest(double x) const { return x > side / 2 ? x - side : x < -side / 2 ? x + side : x; }
};

// Numbers in [0, 1) that depend only on a seed, a purpose, a tick and an id, through SplitMix64.
class Chance {
  public:
    Chance(uint64_t seed, uint64_t purpose, uint64_t tick) : key_(mix(mix(mix(0, seed), purpose), tick)) {}
    double operator()(uint64_t id) const { return double(int64_t(mix(key_, id) >> 11)) * 0x1p-53; }

  private:
    static uint64_t mix(uint64_t key, uint64_t count) {
        uint64_t z = key + (count + 1) * 0x9E3779B97F4A7C15;
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
        z = (z ^ z >> 27) * 0x94D049BB133111EB;
        return z ^ z >> 31;
    }

    uint64_t key_;
};

}  // namespace hopfloom::pulse
