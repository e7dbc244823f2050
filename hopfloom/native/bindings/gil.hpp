// Native work that lets other Python threads run.
#pragma once

#include <Python.h>
#include <unistd.h>

#include <mutex>
#include <utility>

namespace hopfloom {

// Not pybind11's gil_scoped_release, with which a daemon thread aborts the process as Python exits: Python ends such
// a thread by unwinding it from here. Instead it sleeps until the end, as it does from Python 3.14 on.
class ReleasedGil {
  public:
    ~ReleasedGil() {
        try {
            PyEval_RestoreThread(thread_);
        } catch (...) {
            for (;;) pause();
        }
    }

  private:
    PyThreadState* const thread_ = PyEval_SaveThread();
};

template <class Work>
auto without_gil(Work work) {
    const ReleasedGil released;
    return work();
}

// An engine that Python threads take turns at.
template <class Engine>
struct Shared {
    template <class... Arguments>
    explicit Shared(Arguments&&... arguments) : engine(std::forward<Arguments>(arguments)...) {}

    template <class Work>
    auto use(Work work) {
        return without_gil([&] {
            const std::lock_guard lock(turn);
            return work(engine);
        });
    }

    Engine engine;
    std::mutex turn;
};

}  // namespace hopfloom
