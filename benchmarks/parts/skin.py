"""Brushes, feeds, scenes and strands on flat fields, and what a large box costs."""

from collections.abc import Callable
from functools import partial
from statistics import median

import numpy as np
import psutil
from timing import seconds

import hopfloom as hl
from hopfloom.scenes.catalogue import BUILT_IN
from hopfloom.scenes.loader import read


def typical(job: Callable[[], object], rounds: int = 5) -> float:
    return 1e3 * median(seconds(job) for _ in range(rounds))


def move(field: hl.Field, brush: str | hl.Patch, radius: int) -> float:
    """One move of the pointer along a wavy stroke, five nodes on, with a tick between moves."""
    x = np.arange(0, 100, 5)
    points = field.grid.center + np.column_stack([x, 20 * np.sin(x / 25)])
    times = []
    with field.edit():
        for k in range(len(points) - 1):
            stamp = partial(hl.Stamp, brush, points[k], through=[points[k + 1]], radius=radius, joined=k > 0)
            times.append(seconds(lambda stamp=stamp: field.apply(stamp())))
            field.step()
    return 1e3 * median(times)


def flat_fields() -> None:
    fields = [hl.Field("oct8", (side, side)) for side in (400, 4000)]

    def row(label: str, job: Callable[[hl.Field], float]) -> None:
        print(f"| {label} | {' | '.join(f'{job(field):.3g}' for field in fields)} |")

    print("| ms | 400×400 | 4,000×4,000 |\n|---|---|---|")
    row("clear", lambda field: typical(partial(field.apply, hl.Clear()), 1))
    row(
        "lay streams", lambda field: typical(partial(field.apply, hl.Streams((3, 5), width=field.grid.size[0] / 50)), 1)
    )
    row("trace them", lambda field: typical(partial(hl.topology, field), 3))
    row("random fill", lambda field: typical(partial(field.apply, hl.Foam()), 1))
    row("a tick of that", lambda field: typical(field.step, 21))
    row("the readout", lambda field: typical(field.readout))
    for radius in (4, 20):
        row(f"the slowest brush, radius {radius}", lambda f, r=radius: max(move(f, brush, r) for brush in hl.BRUSHES))
    row("sample, radius 50", lambda field: typical(partial(hl.sample, field, (0, 0), 50)))


def feeds() -> None:
    print()
    for label, overrides in (("fed", {}), ("left to run", {"beam.until": 450})):
        field = hl.open("redshift", overrides)
        field.step(450)
        print(f"one step of a beam, {label}: {typical(field.step, 21) * 1e3:.0f} µs")


def scenes() -> None:
    flat = [name for name in BUILT_IN if read(name)["world"].get("lattice") in ("oct8", "hex6")]
    slowest = max((typical(partial(hl.open, name), 3), name) for name in flat)
    print(f"the slowest of {len(flat)} flat scenes to open: {slowest[1]}, {slowest[0]:.0f} ms")


def large_box() -> None:
    before = psutil.Process().memory_info().rss
    large = hl.Field(size=(322, 322, 322), history_mb=0)
    print(f"an empty box of 322³: {(psutil.Process().memory_info().rss - before) / large.grid.count:.1f} bytes a node")
    for field in (hl.Field(), large):
        field.apply(hl.Weave("3_1", radius=38))
        field.step(200)
        tick, trace = typical(partial(field.step, 100)) * 10, typical(partial(hl.topology, field)) * 1e3
        print(f"a trefoil in {field.grid}: {tick:.0f} µs a tick, and {trace:.0f} µs to trace")
    large.apply(hl.Fill(quanta=(1, 100), spin=(1, 12), heat=2, chance=0.5))
    large.step(3)
    for tension in (False, True):
        large.configure(tension=tension)
        print(f"that box half filled, tension {tension}: {typical(large.step):.1f} ms a tick")


if __name__ == "__main__":
    for part in (large_box, flat_fields, feeds, scenes):
        part()
