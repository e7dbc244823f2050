"""Compiled laws beside the field's yardstick, py-pde and NumPy, and how long they take to compile.

It needs `pip install py-pde`.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median
from unittest import mock

import numpy as np
from timing import half_filled, plain_twin, seconds

import hopfloom as hl
from hopfloom import _native

TICKS = 128  # a round holds one keyframe
# No change to the compiler was made for these.
UNTUNED = {
    "Cahn–Hilliard, two stages": """
c: float32 = 0
_mu: float32 = 0
@stage
def potential(old, new):
    new._mu = old.c**3 - old.c - laplacian(old.c)
@stage
def flow(old, new):
    new.c = old.c + 0.02 * laplacian(old._mu)
""",
    "Kuramoto, 12 sines": """
c: float32 = 0
@stage
def couple(old, new):
    new.c = old.c + 0.02 * sum(sin(n.c - old.c) for n in old.neighbours)
""",
    "sandpile, whole numbers": """
c: uint8 = 0
@stage
def topple(old, new):
    new.c = old.c - DEGREE * (old.c >= DEGREE) + sum(n.c >= DEGREE for n in old.neighbours)
""",
}


def in_turn(jobs: dict[object, Callable[[], object]], rounds: int = 5) -> dict[object, float]:
    """In turn, so that drift in the machine touches all alike. Each job's median, in milliseconds."""
    times = [[1e3 * seconds(job) for job in jobs.values()] for _ in range(rounds + 1)][1:]
    return dict(zip(jobs, map(median, zip(*times, strict=True)), strict=True))


def the_field() -> None:
    print("| `field.law` | yardstick | one thread | two threads | a lone trefoil, one thread |\n|---|---|---|---|---|")
    for name in _native.instruction_sets():
        with mock.patch.dict(os.environ, HOPFLOOM_ISA=name):
            fields: dict[object, hl.Field] = {n: half_filled("fcc12", law="field", threads=n) for n in (1, 2)}
            fields["knot"] = hl.open("trefoil", {"world.law": "field", "world.threads": 1})
        jobs = {key: partial(field.step, TICKS) for key, field in fields.items()}
        times = in_turn({"plain": partial(plain_twin(fields[1]).step, 4), **jobs})
        plain, one, two, knot = times["plain"] / 4, *(times[key] / TICKS for key in fields)
        cells = (
            f"{one:.2f} ms, {plain / one:.0f}× | {two:.2f} ms, {plain / two:.0f}× | {knot:.2f} ms, {one / knot:.1f}×"
        )
        print(f"| {name} | {plain:.1f} ms | {cells} as fast as half full |")


def gray_scott() -> None:
    import pde

    pde.config["backend.numba.multithreading"] = "never"
    equations = {"u": "0.2 * laplace(u) - u * v**2 + 0.03 * (1 - u)", "v": "0.1 * laplace(v) + u * v**2 - 0.09 * v"}
    for lattice, size, peer_size in (("fcc12", (94, 94, 92), (74, 74, 74)), ("oct8", (640, 640), (640, 640))):
        grid = pde.UnitGrid(peer_size, periodic=True)
        state = pde.FieldCollection([pde.ScalarField.random_uniform(grid, 0.2, 0.5) for _ in "uv"])
        stepper = pde.solvers.EulerSolver(pde.PDE(equations), backend="numba", adaptive=False).make_stepper(state, 0.5)
        jobs: dict[object, Callable[[], object]] = {"peer": partial(stepper, state, 0, 0.5 * TICKS)}
        for name in _native.instruction_sets():
            with mock.patch.dict(os.environ, HOPFLOOM_ISA=name):
                world = hl.Automaton("gray-scott", lattice, size, threads=1)
            world.apply(hl.Fill(u=(0.2, 0.5), v=(0.2, 0.5)))
            jobs[name] = partial(world.step, TICKS)
        times = {name: total / TICKS for name, total in in_turn(jobs).items()}
        peer = times.pop("peer")
        ours = ", ".join(f"{name} {each:.2f} ms ({peer / each:.1f}×)" for name, each in times.items())
        print(f"Gray–Scott on {lattice}, {world.grid.count:,} nodes, one thread: py-pde {peer:.2f} ms; {ours}")


def other_laws() -> None:
    for label, law in {"life": "life", "excitable": "excitable", "ising": "ising", **UNTUNED}.items():
        world = hl.Automaton(law, threads=1)
        world.apply(hl.Fill(values=dict.fromkeys(world.registers, (0, 23 if "sand" in label else 1))))
        state = np.concatenate([world[name].ravel().view(np.uint8) for name in world.registers])
        copy = partial(np.copyto, state.copy(), state)
        times = in_turn({"law": partial(world.step, TICKS), "copy": lambda c=copy: [c() for _ in range(TICKS)]})
        print(f"{label}: {times['law'] / TICKS:.3f} ms a tick; a copy of its state {times['copy'] / TICKS:.3f} ms")


def compiling() -> None:
    program = "import hopfloom as hl; hl.Automaton({!r}).step()"
    with tempfile.TemporaryDirectory() as cache:
        for law in ("gray-scott", "field"):
            command = [sys.executable, "-c", program.format(law)]
            start = partial(subprocess.run, command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, check=True)
            print(
                f"{law}, from Python's start to the first tick: {seconds(start):.2f} s; cached {seconds(start):.2f} s"
            )


if __name__ == "__main__":
    for part in (the_field, gray_scott, other_laws, compiling):
        if part.__name__ in sys.argv or not sys.argv[1:]:
            part()
            print()
