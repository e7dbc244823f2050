"""Times hopfloom through each of its interfaces. `python benchmarks/run.py [PART ...]`, on a quiet machine."""

import importlib.util
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np
from browser import browser_page, served
from timing import report, seconds
from yardstick.plain_field import PlainField

import hopfloom as hl
from hopfloom import _native
from hopfloom.knots import names, strands
from hopfloom.knots.geometry import edge_lengths, resample

ROUNDS, TICKS = 11, 128  # a round holds one keyframe


def half_filled(lattice: str, **options: object) -> hl.Field:
    field = hl.Field(lattice, **{"boundary": "periodic", **options})
    field.apply(hl.Fill(quanta=(1, 100), spin=(1, len(field.grid.ports)), heat=2, chance=0.5))
    return field


def _against_yardstick(label: str, lattice: str, sets: list[str], **options: object) -> None:
    fields = {}
    for name in sets:
        with mock.patch.dict(os.environ, HOPFLOOM_ISA=name):
            fields |= {(name, threads): half_filled(lattice, threads=threads, **options) for threads in (1, 2)}
    first = fields[sets[0], 1]
    plain = PlainField(lattice, first.grid.shape, first.grid.boundary, **vars(first.settings))
    plain.step()  # compiles it
    plain_times, times = [], {key: [] for key in fields}
    for _ in range(ROUNDS):  # in turn, and from the same state, so that drift in the machine touches all alike
        for name in first.registers:
            plain.nodes[name] = first[name]
        plain_times.append(seconds(partial(plain.step, 4)) / 4)
        for key, field in fields.items():
            times[key].append(seconds(partial(field.step, TICKS)) / TICKS)
    base = median(plain_times)
    for name in sets:
        cells = [f"{median(times[name, n]) * 1e3:.3f} ms, {base / median(times[name, n]):.0f}×" for n in (1, 2)]
        print(f"| {label} | {base * 1e3:.3g} ms | {name} | {' | '.join(cells)} |")


def kernel() -> None:
    print("| box | yardstick | set | one thread | two threads |\n|---|---|---|---|---|")
    sets = _native.instruction_sets()
    for lattice in ("fcc12", "oct8", "hex6"):
        _against_yardstick(f"`{lattice}`", lattice, sets)
    _against_yardstick("`fcc12` 74×122×58, walls", "fcc12", sets[:1], size=(74, 122, 58), boundary="wall")
    _against_yardstick("`fcc12`, tension and redshift", "fcc12", sets[:1], tension=True, redshift=1)
    _against_yardstick("`oct8` 37×53", "oct8", sets[:1], size=(37, 53))


def history() -> None:
    random = np.random.default_rng(0)
    woven = hl.Field(boundary="periodic", history_mb=128)
    woven.apply(hl.Weave("hopf:96"))
    for label, field in (("96 fibres", woven), ("half filled", half_filled("fcc12", history_mb=128))):
        for tick in range(100, 4900, 400):
            field.schedule(hl.Throw(random.uniform(20, 60, 3), random.normal(size=3), radius=4), tick)
        run = seconds(partial(field.step, 5000))
        seeks = [1e3 * seconds(partial(field.seek, tick)) for tick in random.integers(0, 5001, 200)]
        back = seconds(lambda field=field: [field.seek(tick) for tick in range(2500, 2300, -1)]) / 200
        print(
            f"{label}: 5,000 ticks in {run:.2f} s; a random seek {median(seeks):.1f} ms (worst {max(seeks):.0f}); "
            f"a step back {back * 1e3:.1f} ms; keyframes {field.keyframe_bytes / 1e6:.0f} MB"
        )


def _beside(label: str, ours: Callable[[], object], peer: str, theirs: Callable[[], object]) -> None:
    answer = ours()
    line = f"{label}: {(own := median(seconds(ours) for _ in range(21))) * 1e3:.2f} ms for {answer}"
    if importlib.util.find_spec(peer):
        answer = theirs()
        other = median(seconds(theirs) for _ in range(3))
        line += f"; {peer} {other * 1e3:.1f} ms for {answer}, {other / own:.0f}× as long"
    print(line)


def knots() -> None:
    """The peers are timed if they are installed: `pip install pythonknot pyknotid`."""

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
        return found.summary, found.total_linking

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


def python() -> None:
    smash, skin = hl.open("smash"), half_filled("oct8")
    small, large = hl.Field(), hl.Field(size=(322, 322, 322))
    for field in (small, large):
        field.apply(hl.Weave("hopf:1", radius=45))
    smash.seek(100)
    with tempfile.TemporaryDirectory() as folder:
        jobs = {
            "open smash": lambda: hl.open("smash"),
            "step smash once": smash.step,
            "step one ring 100 times": lambda: small.step(100),
            "the same in a box of 322³": lambda: large.step(100),
            "step a half-filled 322³ box once": half_filled("fcc12", size=(322, 322, 322)).step,
            "texture of 400×400": lambda: hl.texture(skin),
            "screenshot of 1600×900": lambda: hl.screenshot(smash, f"{folder}/a.png"),
            **{f"export {kind}": partial(hl.export, smash, f"{folder}/a{kind}") for kind in (".vti", ".vtp", ".vtu")},
        }
        report(jobs)


def command_line() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for words in ("--help", "run smash", "weave 8_19", "run smash --export a.vti", "render smash -o a.png"):
            command = [sys.executable, "-m", "hopfloom", *words.split()]
            job = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            print(f"hopfloom {words}: {median(seconds(job) for _ in range(3)):.2f} s")


COUNT_FRAMES = """new Promise((done) => {
  let frames = 0;
  document.querySelector("main").addEventListener("load", () => frames++, true);
  setTimeout(() => done(frames / 6), 6000);
})"""
# From a press of a button until the server's answer has changed the page.
TIME_ANSWER = """new Promise((done) => {
  const button = document.querySelector("[aria-label=Colour] [aria-pressed=false]"), start = performance.now();
  new MutationObserver(() => done(performance.now() - start)).observe(button, { attributes: true });
  button.click();
})"""


def viewer() -> None:
    for scene in ("smash", "hopfion-dense", "knot-on-knot"):
        with browser_page() as page:
            start = time.perf_counter()
            with served(scene) as url:
                page.goto(url)
                page.wait_for_selector("main img", state="visible")
                first, rate = time.perf_counter() - start, page.evaluate(COUNT_FRAMES)
                answers = [page.wait_for_timeout(50 + 7 * k) or page.evaluate(TIME_ANSWER) for k in range(20)]
        print(
            f"{scene}: first picture in {first:.1f} s; {rate:.0f} frames a second; "
            f"a control answers in {median(answers):.0f} ms (worst {max(answers):.0f})"
        )


PARTS = {part.__name__: part for part in (kernel, history, knots, python, command_line, viewer)}
PARTS |= {
    path.stem: partial(runpy.run_path, str(path), run_name="__main__")
    for path in sorted(Path(__file__).with_name("parts").glob("*.py"))
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        print(f"\n## {part}\n")
        PARTS[part]()
