#include "laws/engine.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <numeric>
#include <utility>

#include "common/pool.hpp"

namespace hopfloom::laws {
namespace {

// With fewer tiles than this each, threads would spend more time meeting than working.
constexpr int tiles_per_thread = 200;
constexpr int seams_per_thread = 2000;
constexpr int crowded_passes = 16;  // that a crowded box is taken to stay so

template <class Work>
void with_values(const Plane& plane, Work work) {
    if (plane.bytes == 1) work(plane.data());
    else if (plane.bytes == 2) work(reinterpret_cast<uint16_t*>(plane.data()));
    else work(reinterpret_cast<uint32_t*>(plane.data()));
}

void unite(std::vector<Mask>& masks, const std::vector<Mask>& others) {
    std::ranges::transform(masks, others, masks.begin(), std::bit_or{});
}

uint32_t fixed_value(const Grid& grid, Fixed which, NodeId id, Site site) {
    if (which != edges) return which == node ? id + 1 : site[which - x];
    uint32_t flags = 1 << 15;
    for (int p = 0; p < grid.degree() && grid.boundary != Boundary::periodic; ++p)
        flags |= uint32_t{!grid.contains(site + grid.ports[p])} << p;
    return flags;
}

}  // namespace

Plane::Plane(int bytes_each, int tiles, int number)
    : bytes(bytes_each), skew(number * 7 % 64 * 64), pages(size_t(bytes) * tiles * tile_places + skew), live(tiles) {}

Engine::Engine(const Grid& grid, const std::vector<std::pair<int, uint32_t>>& registers, int threads)
    : padding(grid),
      threads_(threads),
      register_count_(int(registers.size())),
      occupied_(padding.tiles),
      awake_(padding.tiles),
      every_tile_(padding.end_tile - padding.first_tile) {
    std::iota(every_tile_.begin(), every_tile_.end(), padding.first_tile);
    require(threads >= 1 && threads <= max_threads, "threads out of range");
    require(!registers.empty() && registers.size() <= max_registers, "too many registers, or none");
    for (const auto& [bytes, vacuum] : registers) {
        require(bytes == 1 || bytes == 2 || bytes == 4, "a register has 1, 2 or 4 bytes");
        const int number = 2 * int(planes_.size());
        const auto fill = [&, bits = vacuum](auto* values) {
            if (bits) std::fill_n(values, size_t(padding.tiles) * tile_places, bits);
        };
        with_values(planes_.emplace_back().emplace(bytes, padding.tiles, number), fill);
        with_values(spares_.emplace_back(bytes, padding.tiles, number + 1), fill);
    }
    planes_.resize(register_count_ + fixed_count);
    plane(register_count_ + edges);
}

Plane& Engine::plane(int number) {
    require(number >= 0 && number < int(planes_.size()), "no such plane");
    if (planes_[number]) return *planes_[number];
    const Grid& grid = padding.grid;
    const auto which = Fixed(number - register_count_);
    Plane& made = planes_[number].emplace(which == edges ? 2 : 4, padding.tiles, 2 * number);
    with_values(made, [&](auto* values) {
        for (NodeId id = 0; id < grid.nodes();) {
            Site site = grid.site(id);
            for (auto* value = values + padding.place(site); site[0] < grid.size[0]; site[0] += grid.stride)
                *value++ = fixed_value(grid, which, id++, site);
        }
    });
    return made;
}

void Engine::prepare(const Program& program) {
    const auto all_below = [](const std::vector<int>& numbers, int end) {
        return std::ranges::all_of(numbers, [&](int number) { return number >= 0 && number < end; });
    };
    require(program.sums >= 0 && program.sums <= max_sums && !program.passes.empty(), "not a program");
    require(!program.scalars.empty() && program.scalars.size() <= max_scalars, "too many scalars, or none");
    std::string widths;
    for (int r = 0; r < register_count_; ++r) widths += char('0' + planes_[r]->bytes);
    require(program.widths == widths && program.offsets == padding.offsets, "a kernel for another box");
    for (int which = 0; which < fixed_count; ++which)
        if (program.fixed >> which & 1) plane(register_count_ + which);
    for (const Pass& pass : program.passes)
        require(all_below(pass.stores, register_count_) && all_below(pass.totals, program.sums) &&
                    all_below(pass.peaks, program.sums),
                "a pass names no register or sum");
    sums_.resize(size_t(padding.tiles) * program.sums);

    std::vector<int32_t> settings(program.scalars.begin() + 1, program.scalars.end());
    if (program.kernel != counted_by_ || settings != counted_with_) counted_.assign(padding.tiles, 1);
    counted_by_ = program.kernel, counted_with_ = std::move(settings);
}

std::optional<Failure> Engine::advance(Program program, int count, std::span<double> rows) {
    prepare(program);
    require(count >= 0 && program.scalars[0] <= INT32_MAX - count, "tick out of range");
    const int stages = int(program.passes.size()) - 1;
    if (program.reads_in_last_stage) counted_by_ = nullptr;  // that stage will overwrite the tiles' readings
    for (int tick = 0; tick < count; ++tick, ++program.scalars[0]) {
        double* const row = rows.data() + size_t(tick) * program.sums;
        for (int which = 0; which < stages + !program.reads_in_last_stage; ++which) {
            const int tile = which < stages ? run_stage(program, which, row) : run_readings(program, row);
            if (tile >= 0) return Failure{tick, which, tile};
        }
    }
    return {};
}

std::optional<Failure> Engine::take_readings(Program program, std::span<double> row) {
    prepare(program);
    std::vector<int> registers(register_count_);
    std::iota(registers.begin(), registers.end(), 0);
    crowded_for_ = 0;
    wrap(registers);
    const int tile = run_readings(program, row.data());
    return tile < 0 ? std::nullopt : std::optional(Failure{0, int(program.passes.size()) - 1, tile});
}

// Where most places hold something, it is quicker to take them all, and to ask again only now and then.
bool Engine::is_crowded() {
    if (crowded_for_ > 0) return --crowded_for_, true;
    occupied_ = planes_[0]->live;
    for (int r = 1; r < register_count_; ++r) unite(occupied_, planes_[r]->live);
    if (std::ranges::count(occupied_, 0) < padding.tiles / 2) crowded_for_ = crowded_passes;
    return crowded_for_ > 0;
}

// The places that hold anything but vacuum, as `is_crowded` has just found, or are beside one that does.
void Engine::find_awake() {
    awake_ = occupied_;
    chosen_.clear();
    for (int tile = padding.first_tile; tile < padding.end_tile; ++tile)
        if (occupied_[tile]) chosen_.push_back(tile);
    for (const int64_t offset : padding.offsets) {
        const int64_t bits = offset & (tile_places - 1);
        Mask* const shifted = awake_.data() + (offset - bits) / tile_places;
        // In two loops, so that no tile's step waits for the store of the one before it.
        for (const int tile : chosen_) shifted[tile] |= occupied_[tile] << bits;
        for (const int tile : chosen_) shifted[tile + 1] |= occupied_[tile] >> 1 >> (63 - bits);
    }
}

int Engine::run_stage(const Program& program, int which, double* row) {
    const Pass& pass = program.passes[which];
    const bool everywhere = !program.keeps_vacuum || is_crowded();
    if (!everywhere) {
        find_awake();
        for (const int r : pass.stores) unite(awake_, spares_[r].live);  // what is left of an earlier tick must go
    }
    if (const int tile = run(program, which, everywhere); tile >= 0) {
        for (const int r : pass.stores)
            for (const int each : every_tile_) spares_[r].live[each] = ~Mask{0};
        return tile;
    }
    for (const int r : pass.stores) std::swap(*planes_[r], spares_[r]);
    wrap(pass.stores);
    fold(pass, program.sums, everywhere ? every_tile_ : chosen_, row);
    return -1;
}

// Every tile's readings are summed in order, so the result does not depend on which were skipped, or on the threads.
int Engine::run_readings(const Program& program, double* row) {
    const Pass& pass = program.passes.back();
    if (pass.totals.empty() && pass.peaks.empty()) return -1;
    const bool everywhere = is_crowded();
    if (everywhere) {
        std::ranges::fill(counted_, 1);
    } else {
        find_awake();
        for (const int tile : every_tile_)
            awake_[tile] = std::exchange(counted_[tile], awake_[tile] != 0) || awake_[tile] ? ~Mask{0} : 0;
    }
    const int tile = run(program, int(program.passes.size()) - 1, everywhere);
    if (tile >= 0) return counted_by_ = nullptr, tile;
    fold(pass, program.sums, every_tile_, row);
    return -1;
}

// Adds up some tiles' sums. Leaving out a tile whose sums are zero does not change the rounding.
void Engine::fold(const Pass& pass, int sums, std::span<const int32_t> tiles, double* row) const {
    const auto fold_column = [&](int column, auto combine) {
        double parts[4]{};  // four at a time, since each step waits for the one before it
        for (const size_t tile : tiles) parts[tile % 4] = combine(parts[tile % 4], sums_[tile * sums + column]);
        row[column] = combine(row[column], combine(combine(parts[0], parts[1]), combine(parts[2], parts[3])));
    };
    for (const int column : pass.totals) fold_column(column, std::plus{});
    for (const int column : pass.peaks) fold_column(column, [](double a, double b) { return std::max(a, b); });
}

// Runs a pass everywhere or where it is awake, and returns the first tile in which it failed, or -1.
int Engine::run(const Program& program, int which, bool everywhere) {
    chosen_.clear();
    if (!everywhere) std::ranges::copy_if(every_tile_, std::back_inserter(chosen_), [&](int t) { return awake_[t]; });
    const std::span<const int32_t> tiles = everywhere ? every_tile_ : chosen_;
    std::array<void*, 2 * (max_registers + fixed_count)> pointers{};
    for (size_t k = 0; k < planes_.size(); ++k) pointers[k] = planes_[k] ? planes_[k]->data() : nullptr;
    for (size_t k = 0; k < spares_.size(); ++k) pointers[planes_.size() + k] = spares_[k].data();

    std::atomic<uint32_t> failed = UINT32_MAX;  // -1 comes last among unsigned numbers
    const int count = int(tiles.size());
    share_out(count, std::clamp(count / tiles_per_thread, 1, threads_), [&](int begin, int end) {
        if (begin == end) return;
        // Each thread sees to the masks of its own tiles, so that they stay in its cache.
        const std::span masks(&awake_[tiles[begin]], &awake_[tiles[end - 1]] + 1);
        if (everywhere) std::ranges::fill(masks, ~Mask{0});
        const uint32_t tile = program.kernel(which, pointers.data(), program.scalars.data(), &tiles[begin], end - begin,
                                             awake_.data(), sums_.data());
        for (const int r : program.passes[which].stores) std::ranges::copy(masks, &spares_[r].live[tiles[begin]]);
        for (uint32_t first = failed; tile < first && !failed.compare_exchange_weak(first, tile);) continue;
    });
    return int32_t(failed.load());
}

// A stage leaves vacuum in the border, so only the seams that come from live places are copied. Each thread takes the
// seams that lead into a range of tiles, and may read a mask while another sets its bits for the border.
void Engine::wrap(std::span<const int> registers) {
    const std::span seams(padding.seams);
    const auto first_into_tile = [&](size_t k) {
        while (k > 0 && k < seams.size() && seams[k].to / tile_places == seams[k - 1].to / tile_places) ++k;
        return k;
    };
    const int count = registers.empty() ? 0 : int(seams.size());
    share_out(count, std::clamp(count / seams_per_thread, 1, threads_), [&](int begin, int end) {
        const std::span own(seams.data() + first_into_tile(begin), seams.data() + first_into_tile(end));
        for (const int r : registers)
            with_values(*planes_[r], [own, live = planes_[r]->live.data()](auto* values) {
                for (const Padding::Seam seam : own) {
                    const Mask from = __atomic_load_n(live + seam.from / tile_places, __ATOMIC_RELAXED);
                    if (!(from & seam.mask(seam.from))) continue;
                    Mask* const to = live + seam.to / tile_places;
                    __atomic_store_n(to, *to | seam.mask(seam.to), __ATOMIC_RELAXED);
                    if (seam.length == 1) values[seam.to] = values[seam.from];
                    else std::copy_n(values + seam.from, seam.length, values + seam.to);
                }
            });
    });
}

}  // namespace hopfloom::laws
