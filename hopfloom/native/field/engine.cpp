#include "field/engine.hpp"

#include "common/isa.hpp"
#include "common/pool.hpp"

namespace hopfloom {
namespace {

constexpr Tally empty_box{0, 0, 0, 0, 0, 0, vacuum_heat};

}  // namespace

FieldEngine::FieldEngine(const Grid& grid, const std::string& instruction_set, int threads)
    : state(grid),
      kernel_(copy_for<Kernel (*)(int)>(instruction_set, HOPFLOOM_COPIES(field_kernel))(grid.degree())),
      threads_(threads) {
    require(threads >= 1 && threads <= max_threads, "threads out of range");
}

void FieldEngine::advance(Rules rules, std::span<Tally> tallies) {
    require(rules.tick >= 0 && rules.tick < INT64_MAX / 2, "tick out of range");
    require(rules.dissipation >= 0 && rules.dissipation <= 255, "dissipation out of range");
    require(rules.thermal_limit >= 0 && rules.thermal_limit <= 65535, "thermal limit out of range");
    require(rules.redshift >= 0 && rules.redshift <= 32, "redshift out of range");
    require(rules.flow_cap >= 1 && rules.flow_cap <= max_flow_cap, "flow cap out of range");
    require(rules.deadlock >= 1 && rules.deadlock <= 254, "deadlock level out of range");
    require(rules.phase_lock >= 0 && rules.phase_lock <= max_phase_lock, "phase lock out of range");

    state.allow_tension(rules.tension);
    const auto planned = [&](std::optional<Scheduler>& scheduler, Stage stage) {
        if (!scheduler) scheduler.emplace(state, stage);
        scheduler->plan(threads_);
        return &*scheduler;
    };
    const auto schedulers = rules.tension ? std::vector{planned(tense_, kernel_.tense), planned(shear_, kernel_.shear)}
                                          : std::vector{planned(plain_, kernel_.plain)};
    for (Tally& tally : tallies) {
        tally = empty_box;
        for (Scheduler* scheduler : schedulers) scheduler->run(rules, tally);
        state.may_burst = tally.unwound > 0;
        ++rules.tick;
    }
}

Tally FieldEngine::census() {
    Tally sum{};
    for (int layer = 0; layer < state.layout.layers; ++layer) {
        Summary& summary = state.summaries[layer];
        if (!summary.census) kernel_.census(state.job(layer, summary.live), summary.census.emplace());
        sum += *summary.census;
        if (summary.live_count < state.layout.tiles) sum += empty_box;
    }
    sum.thermalized = sum.escaped = sum.unwound = 0;
    return sum;
}

std::vector<int64_t> FieldEngine::flow() {
    std::vector<int64_t> by_port(state.layout.grid.degree());
    for (int layer = 0; layer < state.layout.layers; ++layer)
        kernel_.flow(state.job(layer, state.summaries[layer].loaded), by_port.data());
    return by_port;
}

}  // namespace hopfloom
