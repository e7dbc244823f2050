"""What the parts of the benchmark share."""

import time
from collections.abc import Callable
from statistics import median

import hopfloom as hl


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(jobs: dict[str, Callable[[], object]]) -> None:
    for label, job in jobs.items():
        print(f"{label}: {median(seconds(job) for _ in range(5)) * 1e3:.2f} ms")


def half_filled(lattice: str, **options: object) -> hl.Field:
    field = hl.Field(lattice, **{"boundary": "periodic", **options})
    field.apply(hl.Fill(quanta=(1, 100), spin=(1, len(field.grid.ports)), heat=2, chance=0.5))
    return field
