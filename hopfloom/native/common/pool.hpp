// One pool of worker threads for the whole process.
#pragma once

#include <functional>

namespace hopfloom {

inline constexpr int max_threads = 256;

// Runs task(0) to task(count - 1), each on a thread of its own where one is free, and waits for them.
// A task must not wait for another. If some throw, as they may when memory runs out, one exception reaches the caller.
void run_parallel(int count, const std::function<void(int)>& task);

}  // namespace hopfloom
