"""What ten times the job costs. Words on the command line choose the rows that hold them."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from timing import seconds

import hopfloom as hl

Job = Callable[[], object]


def knot(points: int) -> np.ndarray:
    t = np.linspace(0, 2 * np.pi, points, endpoint=False)
    return np.column_stack([(3 + np.cos(5 * t)) * np.cos(3 * t), (3 + np.cos(5 * t)) * np.sin(3 * t), np.sin(5 * t)])


def reading(folder: Path, form: str, points: int) -> Job:
    rows, path = knot(points).round(7).tolist(), folder / "curve"
    path.write_text("".join(form.format(*row, k) + "\n" for k, row in enumerate(rows)) if form else json.dumps(rows))
    return partial(hl.curves, path)


def scene(folder: Path, every: int, actions: int) -> Job:
    stamp = '[[actions]]\ndo = "stamp"\nbrush = "gas"\nat = [{}, {}]\ntick = {}\n'
    stamps = "".join(stamp.format(k * 7 % 400, k * 13 % 397, k * every) for k in range(actions))
    (folder / "scene.toml").write_text(f'start_tick = {actions * every}\n[world]\nlattice = "oct8"\n{stamps}')
    return partial(hl.open, folder / "scene.toml")


def loom(nodes: int) -> hl.Field:
    return hl.Field(size=[2 * round(side * (nodes / 400_000) ** (1 / 3)) for side in (50, 50, 40)])


def weaving(curves: str, nodes: int) -> Job:
    return partial(loom(nodes).apply, hl.Weave(curves, overwrite=True))


def linking(fibres: int) -> Job:
    field = loom(4_000_000)
    field.apply(hl.Weave(f"hopf:{fibres}"))
    return lambda: hl.topology(field).linking


def tracing(nodes: int) -> Job:
    field = loom(nodes)
    field.apply(hl.Foam(most=60))
    field.step(40)
    return lambda: hl.topology(field).summary


def laying(action: Callable[[int], object], nodes: int) -> Job:
    side = 10 * round(nodes**0.5 / 10)
    return partial(hl.Field("oct8", (side, side)).apply, action(side))


def jobs(folder: Path) -> dict[str, tuple[int, Callable[[int], Job]]]:
    flat = {
        "Streams": lambda side: hl.Streams((3, 5), width=side / 50),
        "Foam": lambda side: hl.Foam(),
        "Foam that thins": lambda side: hl.Foam(thinning=(0, 1)),
        "Ramp": lambda side: hl.Ramp("disc", radius=side / 2, quanta=(200, 0)),
        "Rings": lambda side: hl.Rings(side * 2 // 5, 9, "circle"),
        "Lanes": lambda side: hl.Lanes([(0, side / 2), (side / 2, side / 3), (side, side / 2)], side // 8),
        "a stroke": lambda side: hl.Stamp("fluid", (0, 0), through=[(side / 3, side / 3)], radius=side / 10),
    }
    return {
        "read text, points": (40_000, partial(reading, folder, "{:.7f} {:.7f} {:.7f}")),
        "read CSV with an index, points": (40_000, partial(reading, folder, "{3},{0},{1},{2}")),
        "read JSON, points": (40_000, partial(reading, folder, "")),
        "name a knot, points": (40_000, lambda points: partial(hl.identify, knot(points))),
        "link a chain, rings": (200, lambda rings: partial(hl.linking, hl.curves(f"chain:{rings}"))),
        "link woven fibres": (24, linking),
        "weave `8_19`, nodes": (400_000, partial(weaving, "8_19")),
        "weave `hopf:24`, nodes": (400_000, partial(weaving, "hopf:24")),
        "name the strands of foam, nodes": (400_000, tracing),
        "a scene, stamps at tick 0": (500, partial(scene, folder, 0)),
        "a scene, stamps a tick apart": (500, partial(scene, folder, 1)),
        **{f"lay {name}, nodes": (160_000, partial(laying, action)) for name, action in flat.items()},
    }


if __name__ == "__main__":
    print("| job | 1× | ms at 1× | ms at 10× | ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for label, (size, prepare) in jobs(Path(folder)).items():
            if any(word in label for word in sys.argv[1:] or [""]):
                job = prepare(size)
                small, large = min(seconds(job), seconds(job)), seconds(prepare(10 * size))
                print(
                    f"| {label} | {size:,} | {1e3 * small:,.1f} | {1e3 * large:,.0f} | {large / small:.1f} |",
                    flush=True,
                )
