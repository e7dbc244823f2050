"""What the parts of the benchmark share."""

import time
from collections.abc import Callable
from statistics import median


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(jobs: dict[str, Callable[[], object]]) -> None:
    for label, job in jobs.items():
        print(f"{label}: {median(seconds(job) for _ in range(5)) * 1e3:.2f} ms")
