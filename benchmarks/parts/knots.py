"""Naming, linking and weaving, beside the peers that are installed: `pip install pythonknot pyknotid topoly`.

The proteins are read from a folder shared/molecules beside the checkout, and are left out without it.
"""

import importlib.util
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
from timing import report, seconds

import hopfloom as hl
from hopfloom.knots import names, naming, strands
from hopfloom.knots.closing import chain_polygon, name_open_chain
from hopfloom.knots.geometry import edge_lengths, resample
from hopfloom.knots.readers import read_frames

MOLECULES = Path(__file__).parents[3] / "shared" / "molecules"


def _beside(label: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> None:
    def afresh() -> object:
        naming._study.cache_clear()  # or a repeat would only look its diagram up
        return ours()

    answer = ours()
    line = f"{label}: {(own := median(seconds(afresh) for _ in range(21))) * 1e3:.2f} ms for {answer}"
    if importlib.util.find_spec(peer):
        answer = theirs()
        other = median(seconds(theirs) for _ in range(3))
        line += f"; {peer} {other * 1e3:.1f} ms for {answer}, {other / own:.0f}× as long"
    print(line)


def _proteins() -> None:
    """Both close each chain 200 times on one thread, with each end joined to a point of its own on a sphere."""

    def by_hopfloom(points: np.ndarray) -> object:
        return name_open_chain(chain_polygon(points)[0], 200).tally

    def by_topoly(points: np.ndarray) -> object:
        topoly = importlib.import_module("topoly")
        return topoly.alexander(points.tolist(), closure=topoly.Closure.TWO_POINTS, tries=200, run_parallel=False)

    for file in ("1j85.pdb", "3kzk_A.xyz") if MOLECULES.is_dir() else ():
        points = next(read_frames(MOLECULES / file))[0].points
        _beside(f"200 closures of {file}", partial(by_hopfloom, points), "topoly", partial(by_topoly, points))


def _walks(count: int, pull: float) -> np.ndarray:
    """Unrelated random walks of 300 beads. A pull towards the origin makes them dense, and their knots large."""
    random, walks = np.random.default_rng(0), np.zeros((count, 300, 3))
    for bead in range(1, 300):
        steps = random.normal(size=(count, 3)) - pull * walks[:, bead - 1]
        walks[:, bead] = walks[:, bead - 1] + steps / np.linalg.norm(steps, axis=1, keepdims=True)
    return walks


def _trajectories() -> None:
    walks = _walks(1000, 0)
    rings = walks - np.linspace(0, 1, 300)[:, None] * walks[:, -1:]
    for label, frames, closed in (("open", walks, False), ("rings", rings, True), ("dense", _walks(200, 0.05), False)):
        with tempfile.NamedTemporaryFile("w", suffix=".xyz") as file:
            for frame in frames:
                np.savetxt(file, frame, "C %.5f %.5f %.5f", header="300\nbeads", comments="")
            file.flush()
            start, cpu = time.perf_counter(), time.process_time()
            knotted = (hl.identify_frames(file.name, closed=closed).knot != "0_1").sum()
            print(
                f"{len(frames):,} frames of 300 beads, {label}, {knotted} knotted, with cores: "
                f"{time.perf_counter() - start:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
            )


def knots() -> None:
    _proteins()
    _trajectories()

    def with_points(curve: np.ndarray, count: int) -> np.ndarray:
        return resample(curve, edge_lengths(curve).sum() / (count - 0.5))

    def by_pythonknot(curve: np.ndarray) -> object:
        return importlib.import_module("pythonknot.alexander_poly").knot_type(curve[None], "ring")

    def by_pyknotid() -> object:
        with mock.patch.multiple(np, float=float, int=int, create=True):  # it still uses these names
            return importlib.import_module("pyknotid.spacecurves").Link(rings, verbose=False).linking_number()

    def study(field: hl.Field) -> object:
        strands._knot_of_shape.cache_clear()
        found = hl.topology(field)
        return found.summary, found.total_linking, found.link_summary

    for name in ("10_100", "10_165"):
        knot = with_points(hl.curves(name)[0], 1000)
        _beside(
            f"name {name}, 1,000 points", lambda k=knot: hl.identify(k).name, "pythonknot", partial(by_pythonknot, knot)
        )
    rings = [with_points(ring, 1500) for ring in hl.curves("hopf:20")]
    _beside("link 20 curves of 1,500 points", lambda: hl.linking(rings).sum() // 2, "pyknotid", by_pyknotid)
    steps = np.random.default_rng(1).normal(size=(3000, 3))
    polymer = (steps - steps.mean(axis=0)).cumsum(axis=0)
    report(
        {
            "weave and prove 96 fibres": lambda: hl.Field().apply(hl.Weave("hopf:96")),
            "trace, name and link them": partial(study, hl.open("hopfion-dense")),
            "relax, weave and prove 10_37": lambda: (names._build.cache_clear(), hl.Field().apply(hl.Weave("10_37"))),
            "name a random ring of 3,000 steps": partial(hl.identify, polymer),
            "inflate, weave and prove it": lambda: hl.Field().apply(hl.Weave(polymer)),
            "name a knot of 400,000 points": partial(hl.identify, with_points(knot, 400_000)),
        }
    )


if __name__ == "__main__":
    knots()
