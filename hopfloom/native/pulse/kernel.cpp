// The inner loop of a blur. Compiled once per instruction set, so it uses nothing from outside that set's namespace.
#include "pulse/kernel.hpp"

#include "common/simd.hpp"

namespace hopfloom::HOPFLOOM_ISA {

void add_rows(float* sums, int width, const float* const* rows, const float* weights, int reach) {
    constexpr int lanes = sizeof(Floats) / sizeof(float), at_once = 4;  // so that no addition waits for the last
    const auto at = [](const float* from) {
        Floats values;
        __builtin_memcpy(&values, from, sizeof values);
        return values;
    };
    for (int x = 0; x < width; x += at_once * lanes) {
        Floats parts[at_once];
        for (int i = 0; i < at_once; ++i)
            parts[i] = at(sums + x + i * lanes) + weights[0] * at(rows[0] + x + i * lanes);
        for (int k = 1; k <= reach; ++k)
            for (int i = 0; i < at_once; ++i)
                parts[i] += weights[k] * (at(rows[k] + x + i * lanes) + at(rows[-k] + x + i * lanes));
        for (int i = 0; i < at_once; ++i) __builtin_memcpy(sums + x + i * lanes, &parts[i], sizeof(Floats));
    }
}

}  // namespace hopfloom::HOPFLOOM_ISA
