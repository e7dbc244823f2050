"""What the parts of the benchmark share."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

from yardstick.plain_field import PlainField

import hopfloom as hl


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_seconds(words: str, folder: str) -> float:
    """The time that a whole `hopfloom` process takes in a folder."""
    command = [sys.executable, "-m", "hopfloom", *words.split()]
    return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))


def report(jobs: dict[str, Callable[[], object]]) -> None:
    for label, job in jobs.items():
        print(f"{label}: {median(seconds(job) for _ in range(5)) * 1e3:.2f} ms")


def plain_twin(field: hl.Field) -> PlainField:
    """The yardstick, with a field's settings and state."""
    grid, rules = field.grid, ("dissipation", "thermal_limit", "tension", "redshift")
    plain = PlainField(grid.lattice, grid.shape, grid.boundary, *(getattr(field.settings, name) for name in rules))
    for name in field.registers:
        plain.nodes[name] = field[name]
    return plain


def half_filled(lattice: str, **options: object) -> hl.Field:
    field = hl.Field(lattice, **{"boundary": "periodic", **options})
    field.apply(hl.Fill(quanta=(1, 100), spin=(1, len(field.grid.ports)), heat=2, chance=0.5))
    return field
