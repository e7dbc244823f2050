// The instruction sets that the kernels are compiled for.
#pragma once

#include <string>
#include <vector>

namespace hopfloom {

// Those that this processor runs, widest first.
inline std::vector<std::string> instruction_sets() {
    std::vector<std::string> names;
#ifdef HOPFLOOM_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) names.push_back("avx512");
    if (__builtin_cpu_supports("avx2")) names.push_back("avx2");
#endif
    names.push_back("baseline");
    return names;
}

}  // namespace hopfloom
