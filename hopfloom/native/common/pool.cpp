#include "common/pool.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <numeric>
#include <system_error>
#include <thread>
#include <utility>

namespace hopfloom {
namespace {

// How long an idle thread spins: long enough to bridge two ticks, and short enough that an idle world costs no CPU.
constexpr std::chrono::microseconds spin_time{150};

class Pool {
  public:
    // False if another caller has the pool.
    bool try_run(int count, const std::function<void(int)>& task) {
        const std::unique_lock turn(turn_, std::try_to_lock);
        if (!turn) return false;
        hire(count - 1);
        task_ = &task;
        count_ = count;
        unfinished_ = count;
        for (int i = 0; i < count; ++i) unclaimed_[i] = true;
        {
            const std::lock_guard lock(sleep_);
            ++round_;
        }
        wake_.notify_all();
        drain(0);
        while (unfinished_ > 0) std::this_thread::yield();
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return true;
    }

  private:
    void hire(int wanted) {
        try {
            for (; workers_ < wanted; ++workers_) std::thread(&Pool::work, this, workers_ + 1).detach();
        } catch (const std::system_error&) {
            // The system has no more threads to give. Those we have take over the tasks.
        }
    }

    // A thread starts on its own task, whose data is in its cache, then takes any that nobody has begun.
    void drain(int own) {
        const int count = count_;
        for (int k = 0; k < count && own < count; ++k) {
            const int i = (own + k) % count;
            if (!unclaimed_[i].exchange(false)) continue;
            try {
                (*task_)(i);
            } catch (...) {
                const std::lock_guard lock(sleep_);
                failure_ = std::current_exception();
            }
            --unfinished_;
        }
    }

    void work(int own) {
        for (unsigned seen = 0;;) {
            const auto bedtime = std::chrono::steady_clock::now() + spin_time;
            while (own < count_ && round_ == seen && std::chrono::steady_clock::now() < bedtime)
                std::this_thread::yield();
            if (round_ == seen) {
                std::unique_lock lock(sleep_);
                wake_.wait(lock, [&] { return round_ != seen; });
            }
            seen = round_;
            drain(own);
        }
    }

    std::mutex turn_, sleep_;
    std::condition_variable wake_;
    int workers_ = 0;
    const std::function<void(int)>* task_ = nullptr;
    std::exception_ptr failure_;
    std::atomic<unsigned> round_{0};
    std::atomic<int> count_{0}, unfinished_{0};
    std::array<std::atomic<bool>, max_threads> unclaimed_{};
};

// Never destroyed: its threads outlive main, and a forked child inherits its locks but not its threads.
Pool* pool = new Pool;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });

}  // namespace

void run_parallel(int count, const std::function<void(int)>& task) {
    if (count > 1 && count <= max_threads && pool->try_run(count, task)) return;
    for (int i = 0; i < count; ++i) task(i);
}

std::vector<int> split_layers(const std::vector<int64_t>& work, int most, int64_t least_each) {
    const int64_t total = std::accumulate(work.begin(), work.end(), int64_t{0});
    const int layers = int(work.size()),
              count = int(std::clamp<int64_t>(total / least_each, 1, std::min(most, layers)));
    std::vector<int> ends;
    int64_t done = 0;
    for (int layer = 0, later = count - 1; later >= 0; --later) {
        do done += work[layer++];
        while (layer < layers - later && (!later || done + work[layer] / 2 < total * (count - later) / count));
        ends.push_back(layer);
    }
    return ends;
}

}  // namespace hopfloom
