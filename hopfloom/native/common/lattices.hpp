// The three lattices. Port p + degree / 2 is the opposite of port p; a spin is a port's number plus one.
#pragma once

namespace hopfloom {

struct Hex6 {
    static constexpr int degree = 6, dimensions = 2, stride = 2;
    static constexpr int axes[3][3] = {{2, 0, 0}, {1, 1, 0}, {-1, 1, 0}};
};

struct Oct8 {
    static constexpr int degree = 8, dimensions = 2, stride = 1;
    static constexpr int axes[4][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {-1, 1, 0}};
};

struct Fcc12 {
    static constexpr int degree = 12, dimensions = 3, stride = 2;
    static constexpr int axes[6][3] = {{1, 1, 0}, {-1, 1, 0}, {1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}};
};

inline constexpr int max_degree = 12;

}  // namespace hopfloom
