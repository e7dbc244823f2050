// A gas's state with the kernel that advances it.
#pragma once

#include <string>

#include "gas/scheduler.hpp"

namespace hopfloom::gas {

// What a tick moved, and a census of the state that it left.
struct Reading {
    Account escaped, exchanged, present;
    int64_t moving, rest, parked, delayed, core, excitation, photons, light;
};

class Engine {
  public:
    Engine(const Grid& grid, const std::string& kernel, const std::string& instruction_set, int threads, uint32_t seed);

    // Runs one tick for each reading.
    void advance(int64_t tick, const Settings& settings, std::span<Reading> readings);

    Reading census() const;

    State state;

  private:
    Engine(const Grid& grid, Kernel kernel, Schedule schedule, int threads, uint32_t seed);

    const bool counts_exchanges_;
    const uint32_t seed_;
    Scheduler scheduler_;
};

}  // namespace hopfloom::gas
