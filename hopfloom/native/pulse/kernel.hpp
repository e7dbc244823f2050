// What the blur and its vector kernel share. Plain data only, since each side has its own instruction set.
#pragma once

namespace hopfloom {

inline constexpr int blur_run = 64;  // a row's length is a multiple of this

// Adds to `sums` the rows `rows[-reach]` to `rows[reach]`, where `rows[k]` and `rows[-k]` count `weights[k]` times.
using AddRows = void(float* sums, int width, const float* const* rows, const float* weights, int reach);

// clang-format off
namespace baseline { AddRows add_rows; }
namespace avx2 { AddRows add_rows; }
namespace avx512 { AddRows add_rows; }
// clang-format on

}  // namespace hopfloom
