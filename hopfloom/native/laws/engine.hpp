// Runs the machine code of a user's law over a box: it holds the registers, shares the tiles among threads, skips
// those in vacuum, and wraps a periodic box. What a tile does is in hopfloom/laws/llvm.py.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "common/zero_pages.hpp"
#include "laws/padding.hpp"

namespace hopfloom::laws {

inline constexpr int max_registers = 32, max_sums = 32, max_scalars = 128;

// Runs pass `which` over some tiles, and returns one in which the law failed, or -1. A tile's mask comes with the
// places that must be worked out, and is left with those that got anything but vacuum. Each tile also gets a row of
// `sums`.
using Kernel = int32_t (*)(int32_t which, void* const* planes, const int32_t* scalars, const int32_t* tiles,
                           int32_t count, Mask* masks, double* sums);

// What describes the box to the kernel, as planes after the registers. See FIXED_PLANES in passes.py.
enum Fixed { edges, node, x, y, z, fixed_count };

struct Pass {
    std::vector<int> stores;         // registers
    std::vector<int> totals, peaks;  // columns of the sums
};

struct Program {
    Kernel kernel;
    std::vector<Pass> passes;  // the stages, and last the readings
    int sums;
    std::vector<int64_t> offsets;  // of the ports
    std::string widths;            // a digit for the bytes of each register
    unsigned fixed;                // a bit for each fixed plane that the kernel reads
    std::vector<int32_t> scalars;  // the tick comes first
    bool keeps_vacuum, reads_in_last_stage;
};

// The planes are left as that pass found them.
struct Failure {
    int tick, pass, tile;  // `tick` counts those that were finished before it
};

struct Plane {
    Plane(int bytes_each, int tiles, int number);
    uint8_t* data() const { return pages.data() + skew; }

    int bytes;
    size_t skew;  // so that the same place of different planes is not in the same set of the cache
    ZeroPages pages;
    std::vector<Mask> live;  // for each tile, the places that may hold anything but vacuum
};

class Engine {
  public:
    // Each register has a size in bytes, and the bits of its value in vacuum.
    Engine(const Grid& grid, const std::vector<std::pair<int, uint32_t>>& registers, int threads);

    // The registers, and then the fixed planes, which are filled in when they are first asked for.
    Plane& plane(int number);

    // Fills a row of sums for each tick: that tick's tallies, and the readings after it.
    std::optional<Failure> advance(Program program, int count, std::span<double> rows);

    // Call this after any change to the planes. It wraps them, and fills in the readings of one row.
    std::optional<Failure> take_readings(Program program, std::span<double> row);

    const Padding padding;

  private:
    void prepare(const Program& program);
    bool is_crowded();
    void find_awake();
    int run_stage(const Program& program, int which, double* row);
    int run_readings(const Program& program, double* row);
    void fold(const Pass& pass, int sums, std::span<const int32_t> tiles, double* row) const;
    int run(const Program& program, int which, bool everywhere);
    void wrap(std::span<const int> registers);

    const int threads_, register_count_;
    std::vector<std::optional<Plane>> planes_;
    std::vector<Plane> spares_;  // a stage writes to these, and then they trade places with the registers
    std::vector<Mask> occupied_, awake_;
    std::vector<uint8_t> counted_;  // the tiles whose readings in `sums_` may differ from those of vacuum
    std::vector<int32_t> every_tile_, chosen_;
    int crowded_for_ = 0;  // passes
    std::vector<double> sums_;
    std::vector<int32_t> counted_with_;  // the scalars and the kernel that gave those readings
    Kernel counted_by_ = nullptr;
};

}  // namespace hopfloom::laws
