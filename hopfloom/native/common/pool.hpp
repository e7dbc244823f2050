// One pool of worker threads for the whole process.
#pragma once

#include <functional>

namespace hopfloom {

inline constexpr int max_threads = 256;

// Runs task(0) to task(count - 1), each on a thread of its own where one is free, and waits for them.
// A task must not throw, nor wait for another task.
void run_parallel(int count, const std::function<void(int)>& task);

}  // namespace hopfloom
