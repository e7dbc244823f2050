// One pool of worker threads for the whole process.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

namespace hopfloom {

inline constexpr int max_threads = 256;

// Runs task(0) to task(count - 1), each on a thread of its own where one is free, and waits for them.
// A task must not wait for another. If some throw, as they may when memory runs out, one exception reaches the caller.
void run_parallel(int count, const std::function<void(int)>& task);

// Calls work(begin, end) on an equal share of [0, count) for each thread.
template <class Work>
void share_out(int count, int threads, Work work) {
    const int64_t parts = std::clamp(count, 1, threads);
    run_parallel(int(parts), [&](int64_t part) { work(int(count * part / parts), int(count * (part + 1) / parts)); });
}

// Splits layers among slabs of about equal work, and returns the end of each. There are at most `most` slabs, and each
// has a layer. With less work than `least_each`, a thread would spend more time meeting the others than working.
std::vector<int> split_layers(const std::vector<int64_t>& work, int most, int64_t least_each);

}  // namespace hopfloom
