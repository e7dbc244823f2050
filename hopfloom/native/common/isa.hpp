// The instruction sets that the kernels are compiled for.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace hopfloom {

// The instruction sets that this processor runs, widest first.
inline std::vector<std::string> instruction_sets() {
    std::vector<std::string> names;
#ifdef HOPFLOOM_X86
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) names.push_back("avx512");
    if (__builtin_cpu_supports("avx2")) names.push_back("avx2");
#endif
    names.push_back("baseline");
    return names;
}

// The copy of a kernel for the named instruction set. It refuses a set that this processor does not run.
template <class Copy>
Copy copy_for(const std::string& name, std::initializer_list<std::pair<const char*, Copy>> copies) {
    for (const std::string& supported : instruction_sets())
        for (const auto& [set, copy] : copies)
            if (name == supported && name == set) return copy;
    throw std::invalid_argument("unsupported instruction set");
}

#ifdef HOPFLOOM_X86
#define HOPFLOOM_COPIES(function)                                                                  \
    {                                                                                              \
        {"avx512", avx512::function}, {"avx2", avx2::function}, { "baseline", baseline::function } \
    }
#else
#define HOPFLOOM_COPIES(function)          \
    {                                      \
        { "baseline", baseline::function } \
    }
#endif

}  // namespace hopfloom
