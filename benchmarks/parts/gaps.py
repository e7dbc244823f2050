"""Each feature on a small and a large awkward input, beside the least that it could cost. The worst come first."""

import hashlib
import io
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import zstandard
from PIL import Image
from timing import half_filled, seconds

import hopfloom as hl

Job = Callable[[], object]
Case = tuple[str, Job, str, Job]  # a job, and its floor

BOXES = {"small": (62, 46, 70), "large": (186, 130, 166)}  # 100,000 and 2 million nodes
TICKS = 100
SKINS = {"small": (331, 297), "large": (1531, 1307)}


def typical(job: Job) -> float:
    job()
    return median(seconds(job) for _ in range(3))


def loom(size: tuple[int, ...], folder: Path) -> Iterator[Case]:
    field = half_filled("fcc12", size=size, boundary="wall", redshift=1)
    field.step(20)
    heat, state = field["heat"].copy(), np.concatenate([field[name].ravel().view(np.uint8) for name in field.registers])
    spare = state.copy()

    def replay() -> None:
        field.seek(0)
        field.seek(20)

    def throw() -> None:
        field.apply(hl.Throw(field.grid.center, (1, 1, 0)))

    yield "a tick", field.fork().step, "copying the state", partial(np.copyto, spare, state)
    yield "rewinding and replaying 20 ticks", replay, "20 ticks", partial(field.fork().step, 20)
    yield "a throw", throw, "a tick", field.fork().step
    yield "reading `heat`", partial(field.__getitem__, "heat"), "copying it", heat.copy
    yield (
        "setting `heat`",
        partial(field.fork().__setitem__, "heat", heat),
        "zstd",
        partial(zstandard.compress, heat.tobytes(), 1),
    )
    yield "`fork`", field.fork, "copying the state", state.copy
    yield "`digest`", field.digest, "SHA-256", partial(hashlib.sha256, state)
    yield "`topology`", partial(hl.topology, field), "a tick", field.fork().step
    yield "`save`", partial(hl.save, field, folder / "a.hopf"), "zlib", partial(zlib.compress, state, 1)
    yield "`open`", partial(hl.open, folder / "a.hopf"), "SHA-256", partial(hashlib.sha256, state)
    for suffix in (".vti", ".vtu"):
        yield (
            f"`export` as `{suffix}`",
            partial(hl.export, field, folder / f"a{suffix}"),
            "zlib",
            partial(zlib.compress, state, 1),
        )
    yield from pictures(field, folder)


def wreck(size: tuple[int, ...], folder: Path) -> Iterator[Case]:
    """A link that is hit, and the same run with a second ball."""
    field = hl.Field(size=size, boundary="wall")
    field.apply(hl.Weave("torus:4,6"))
    hit = hl.topology(field).strands[0].path[0]
    field.apply(hl.Throw(hit, (0, 1, 1), 3, 110))
    field.step(TICKS)
    other = field.fork()
    other.seek(5)
    other.apply(hl.Throw(hit, (1, 0, 1)))

    def replay(*worlds: hl.World) -> None:
        for world in worlds:
            world.seek(0)
            for _ in range(TICKS):
                world.step()

    yield f"`story`, {TICKS} ticks", partial(hl.story, field), "stepping them", partial(replay, field)
    yield f"`probe`, {TICKS} ticks", partial(hl.probe, field, hit), "stepping them", partial(replay, field)
    both = partial(replay, field, other)
    yield f"`compare`, {TICKS} ticks", partial(hl.compare, field, other, range(TICKS + 1)), "stepping both", both
    yield from pictures(field, folder, " of a link")
    yield from pictures(field, folder, ", solid", style="solid", background="white", colorbar=True)
    yield from pictures(field, folder, " of a surface", level=200)
    yield from pictures(field, folder, " of a slanted slice", normal=(1, 2, 3))
    for suffix in (".html", ".glb", ".stl", ".svg"):
        (export := partial(hl.export, field, path := folder / f"a{suffix}"))()
        yield f"`export` as `{suffix}`", export, "zlib on the file", partial(zlib.compress, path.read_bytes(), 1)


def superfluid(size: tuple[int, ...], folder: Path) -> Iterator[Case]:
    still = hl.Automaton("superfluid", size=size)

    def weave() -> hl.World:
        (fluid := still.fork()).apply(hl.Weave("trefoil"))
        return fluid

    fluid = weave()
    state = np.array([fluid["re"], fluid["im"]])
    copy = partial(np.copyto, state.copy(), state)

    yield "a superfluid's tick", fluid.fork().step, "copying the state", copy
    yield "weaving a vortex", weave, "its phase as `np.exp`", partial(np.exp, 1j * state[0])
    yield "tracing it", partial(hl.topology, fluid), "copying the state", copy
    yield from pictures(fluid, folder, " of a superfluid")


def skin(size: tuple[int, ...], folder: Path) -> Iterator[Case]:
    field = half_filled("oct8", size=size)
    field.step(20)
    table, heat = np.zeros((65_536, 3), np.uint8), field["heat"]
    yield "`texture`", partial(hl.texture, field), "a table lookup", partial(table.take, heat, 0)
    yield from pictures(field, folder, " of a torus")


def pictures(world: hl.World, folder: Path, what: str = "", **view: object) -> Iterator[Case]:
    (screenshot := partial(hl.screenshot, world, folder / "a.png", (1270, 710), **view))()
    picture = Image.open(folder / "a.png").copy()

    def encode(times: int = 1) -> None:
        for _ in range(times):
            picture.save(io.BytesIO(), "PNG", compress_level=3)

    yield f"`screenshot`{what}", screenshot, "its PNG", encode
    film = partial(hl.movie, world, folder / "a.mp4", range(20, 26), picture.size, **view)
    yield f"`movie`{what}, 6 frames", film, "6 PNGs", partial(encode, 6)


def long_history(ticks: int, folder: Path) -> Iterator[Case]:
    field = half_filled("oct8", size=(53, 37))
    for tick in range(0, ticks, 20):
        field.seek(tick)
        field.apply(hl.Stamp("fluid", (tick % 53, 9)))
    series = np.array(list(field.series.values()))
    yield "`series`", lambda: field.series, "copying it", series.copy
    yield (
        "`save`, an edit in 20 ticks",
        partial(hl.save, field, folder / "a.hopf"),
        "zlib",
        partial(zlib.compress, series, 1),
    )
    yield "`open`, an edit in 20 ticks", partial(hl.open, folder / "a.hopf"), "zlib", partial(zlib.compress, series, 1)


def commands(folder: Path) -> Iterator[Case]:
    def python(*words: str) -> Job:
        """Each time in an empty folder, so that no command resumes or refuses an earlier one's file."""
        run = partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True)
        return lambda: run(cwd=tempfile.mkdtemp(dir=folder))

    numpy, vtk = python("-c", "import numpy"), python("-c", "import numpy, vtkmodules.vtkRenderingOpenGL2")
    yield "`import hopfloom`", python("-c", "import hopfloom"), "`import numpy`", numpy
    for words in (
        "--help",
        "scenes",
        "run smash",
        "run comets",
        "run slab",
        "run daisy",
        "run untying --ticks 100",
        "story smash",
        "weave 8_19",
        "identify 8_19",
        "run --save a.hopf --overwrite",
    ):
        yield f"`hopfloom {words}`", python("-m", "hopfloom", *words.split()), "`import numpy`", numpy
    for words in (
        "run --export a.vti",
        "render -o a.png",
        "render --set view.style=solid -o a.png",
        "export smash -o a.html",
    ):
        yield f"`hopfloom {words}`", python("-m", "hopfloom", *words.split()), "importing VTK too", vtk


if __name__ == "__main__":
    rows: dict[tuple[str, str], list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as name:
        groups = [commands(Path(name))]
        for size, ticks in (("small", 5000), ("large", 100_000)):
            groups += [group(BOXES[size], Path(name)) for group in (loom, wreck, superfluid)]
            groups += [skin(SKINS[size], Path(name)), long_history(ticks, Path(name))]
        for label, job, floor, least in (case for group in groups for case in group):
            rows.setdefault((label, floor), []).append((time := typical(job), time / typical(least)))
    print("| job | against | small | 20 times as large |\n|---|---|---|---|")
    for (label, floor), cells in sorted(rows.items(), key=lambda row: -row[1][-1][1]):
        shown = [f"{1e3 * time:,.{0 if time > 0.01 else 2}f} ms, {ratio:.1f}×" for time, ratio in cells]
        print(f"| {label} | {floor} | {' | '.join([*shown, ''][:2])} |")
