// A field's state with the kernel that advances it.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "field/scheduler.hpp"

namespace hopfloom {

class FieldEngine {
  public:
    FieldEngine(const Grid& grid, const std::string& instruction_set, int threads);

    // Runs one tick for each tally, the first being `rules.tick`.
    void advance(Rules rules, std::span<Tally> tallies);

    // Counts only the layers that were written to since they were last counted.
    Tally census();

    // The quanta that are aimed along each port.
    std::vector<int64_t> flow();

    State state;

  private:
    const Kernel kernel_;
    const int threads_;
    std::optional<Scheduler> plain_, tense_, shear_;
};

}  // namespace hopfloom
