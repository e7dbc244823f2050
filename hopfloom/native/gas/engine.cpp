#include "gas/engine.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "common/isa.hpp"
#include "common/pool.hpp"

namespace hopfloom::gas {
namespace {

Kernel choose_kernel(const std::string& method, const std::string& instruction_set) {
    const auto vectorised = copy_for<Kernel (*)()>(instruction_set, HOPFLOOM_COPIES(kernel));
    return method == "reference" ? reference::kernel() : vectorised();
}

Schedule choose_schedule(const std::string& kernel) {
    require(kernel == "reference" || kernel == "dense" || kernel == "sparse" || kernel == "auto", "unknown kernel");
    return kernel == "auto" ? Schedule::automatic : kernel == "sparse" ? Schedule::sparse : Schedule::dense;
}

int checked_threads(int threads) {
    require(threads >= 1 && threads <= max_threads, "threads out of range");
    return threads;
}

// The weights make the fourth moments of the velocities isotropic.
Outcomes list_outcomes(bool with_rest) {
    const auto weight = [&](int c) { return c == at_rest ? 60 * with_rest : c % axes < 6 ? 8 : 1; };
    const auto total = [](int pair) {
        const int *a = velocity[pair / (channels + 1)], *b = velocity[pair % (channels + 1)];
        return Site{a[0] + b[0], a[1] + b[1], a[2] + b[2]};
    };
    Outcomes outcomes{};
    const int pairs = std::size(outcomes.lists);
    uint16_t used = 0;
    for (int pair = 0; pair < pairs; ++pair) {
        int first = 0;
        while (total(first) != total(pair)) ++first;
        outcomes.lists[pair] = first < pair ? outcomes.lists[first] : Outcomes::List{used, 0};
        for (int other = pair; first == pair && other < pairs; ++other) {
            const int k = other / (channels + 1), l = other % (channels + 1), times = weight(k) * weight(l);
            if (total(other) != total(pair)) continue;
            std::fill_n(outcomes.pairs + used, times, uint16_t(k | l << 8));
            used += times, outcomes.lists[pair].size += times;
        }
    }
    return outcomes;
}

// Adds a block with a channel for each plane to an account, and returns its count.
int64_t add_to_account(Account& account, const int64_t* totals, int b) {
    const bool light = b >= block::light && b < block::parked;
    const int each = light ? b - block::light + 1 : 1;
    const int64_t* const counts = totals + first_plane(b);
    for (int c = 0; c < channels; ++c)
        for (int k = 0; k < 3; ++k) account.momentum[k] += velocity[c][k] * each * counts[c];
    const int64_t count = std::accumulate(counts, counts + channels, int64_t{0});
    account.energy += each * count, account.mass += light ? 0 : count;
    return count;
}

}  // namespace

Engine::Engine(const Grid& grid, const std::string& kernel, const std::string& instruction_set, int threads,
               uint32_t seed)
    : Engine(grid, choose_kernel(kernel, instruction_set), choose_schedule(kernel), checked_threads(threads), seed) {}

Engine::Engine(const Grid& grid, Kernel kernel, Schedule schedule, int threads, uint32_t seed)
    : state(grid, kernel.lanes),
      counts_exchanges_(kernel.counts_exchanges),
      seed_(seed),
      scheduler_(state, kernel, schedule, threads) {}

void Engine::advance(int64_t tick, const Settings& settings, std::span<Reading> readings) {
    require(tick >= 0 && tick < INT64_MAX / 2, "tick out of range");
    for (const int value : std::bit_cast<std::array<int, sizeof settings / sizeof(int)>>(settings))
        require(value >= 0 && value <= 256, "a setting is out of range");
    require(settings.dwell >= 1 && settings.dwell <= stages && settings.collisions < 256, "a setting is out of range");

    static const Outcomes outcomes[2] = {list_outcomes(false), list_outcomes(true)};
    const Boundary boundary = state.layout.grid.boundary;
    Rules rules{settings,
                seed_,
                tick,
                boundary == Boundary::periodic,
                boundary == Boundary::open,
                &outcomes[settings.rest_collides != 0],
                {}};
    Account before = census().present;
    for (Reading& reading : readings) {
        for (int k = 0; k < channels; ++k) rules.turns[k] = int((rules.tick + k) % channels);
        const Tally tally = scheduler_.run(rules);
        ++rules.tick;

        std::ranges::copy(tally.present, state.totals.begin());
        reading = census();
        auto &escaped = reading.escaped, &exchanged = reading.exchanged, &present = reading.present;
        for (int b = block::moving; b < block::parked; ++b) add_to_account(escaped, tally.escaped, b);
        exchanged = tally.exchanged, exchanged.energy = tally.spent;
        if (!counts_exchanges_) {
            exchanged.mass = before.mass - present.mass - escaped.mass;
            for (int k = 0; k < 3; ++k)
                exchanged.momentum[k] = before.momentum[k] - present.momentum[k] - escaped.momentum[k];
        }
        before = present;
    }
}

Reading Engine::census() const {
    Reading reading{};
    Account& present = reading.present;
    const int64_t *const totals = state.totals.data(), *const scalars = totals + first_plane(block::scalars);
    for (int f = 0; f < frequencies; ++f) reading.photons += add_to_account(present, totals, block::light + f);
    reading.light = present.energy;
    reading.moving = add_to_account(present, totals, block::moving),
    reading.parked = add_to_account(present, totals, block::parked);
    for (int stage = 0; stage < stages; ++stage)
        reading.delayed += add_to_account(present, totals, block::delayed + stage);
    reading.rest = scalars[scalar::rest], reading.core = scalars[scalar::core];
    reading.excitation = scalars[scalar::excitation];
    present.mass += reading.rest + reading.core, present.energy += reading.rest + reading.core + reading.excitation;
    return reading;
}

}  // namespace hopfloom::gas
