"""The gas against its yardstick, through `Gas.step` with the history on. WORKLOADS may name rows, scenes or drawing."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from statistics import median
from unittest import mock

import numpy as np
from browser import browser_page, served
from timing import report, seconds
from yardstick.plain_gas import CANONICAL, WORKLOADS, PlainGas, dense

import hopfloom as hl
from hopfloom import _native
from hopfloom.render.canvas import Canvas
from hopfloom.render.view import view_of
from hopfloom.scenes.catalogue import catalogue

ROUNDS = 5
RATES = ("capture", "annihilation", "redshift", "fusion", "crossed_fusion", "scatter", "scatter_inward")
EVERY_RULE = CANONICAL | dict.fromkeys(RATES, 16)
EVERY_RULE |= {"rest_collides": 1, "ablation": 1, "dwell": 2, "core_capacity": 4, "reflect_density": 24}
EVERY_RULE |= {"avoid_crowds": 22, "seek_crowds": 18, "arrival_limit": 40, "channel_limit": 3, "boil_limit": 30}
EVERY_RULE |= {"emission_cost": 1, "kick_cost": 2, "bind_cost": 3, "light_blocks": 9, "light_opens": 10}
EVERY_RULE |= {"spectral_split": 2, "nucleation": 30, "blueshift": 2}

COUNT_FRAMES = """new Promise((done) => {
  let frames = 0;
  document.getElementById("picture").addEventListener("frame", (event) => (frames += event.detail));
  setTimeout(() => done(frames / 3), 3000);
})"""

Engine = tuple[str, int, str]  # instruction set, threads and kernel


def every_rule() -> PlainGas:
    plain = dense(canonical=True)
    plain.settings |= EVERY_RULE
    plain["core"][...] = plain["rest"] // 2
    return plain


def saturated() -> PlainGas:
    """Half of the channels are full, so that collisions need 16-bit sums."""
    plain = dense(canonical=False)
    plain["moving"][...] *= 255
    return plain


def walled_fluid() -> PlainGas:
    plain = PlainGas((74, 58, 46), "wall", collisions=16, rest_collides=1)
    plain["moving"][...] = np.random.default_rng(0).integers(0, 3, plain["moving"].shape)
    plain["rest"][...] = 12
    return plain


def twin(plain: PlainGas, isa: str, **options: object) -> hl.Gas:
    with mock.patch.dict(os.environ, HOPFLOOM_ISA=isa):
        gas = hl.Gas(plain.size, plain.boundary, plain.seed, **options, **plain.settings)
    for name in gas.registers:
        if plain[name].any():
            gas[name] = plain[name]
    return gas


def compare(name: str, build: Callable[[], PlainGas], ticks: int, engines: list[Engine]) -> None:
    start, plain_times, times = build(), [], {engine: [] for engine in engines}
    for turn in range(ROUNDS):  # in turn, and each from a new world, so that drift in the machine touches all alike
        if turn < 2 or plain_times[0] < 0.5:
            plain = build()
            plain_times.append(sum(seconds(plain._tick) for _ in range(ticks)))
        for isa, threads, kernel in engines:
            gas = twin(start, isa, threads=threads, kernel=kernel)
            times[isa, threads, kernel].append(seconds(partial(gas.step, ticks)))
    base = min(plain_times)
    cells = [f"{median(taken) / ticks * 1e3:.2g} ms, {base / median(taken):.0f}×" for taken in times.values()]
    print(f"| `{name}` | {base / ticks * 1e3:.3g} ms | {' | '.join(cells)} |", flush=True)


def main(chosen: list[str]) -> None:
    sets = _native.instruction_sets()
    engines = {isa: (isa, 2, "auto") for isa in sets}
    engines |= {"one thread": (sets[0], 1, "auto"), "`dense`": (sets[0], 2, "dense")}
    print(f"| workload | yardstick | {' | '.join(engines)} |\n{'|---' * (len(engines) + 2)}|")
    PlainGas((4, 4, 4)).step()  # compiles it
    others = {"every-rule": (every_rule, 4), "saturated": (saturated, 4), "walled-fluid": (walled_fluid, 10)}
    for name, (build, ticks) in (WORKLOADS | others).items():
        if name in chosen or not chosen:
            compare(name, build, ticks, list(engines.values()))
    if "drawing" in chosen or not chosen:
        drawing(sets[0])
    for scene in catalogue():
        if scene["kind"] == "gas" and (scene["name"] in chosen or not chosen):
            in_the_browser(scene["name"])


def drawing(isa: str) -> None:
    with Canvas() as canvas:
        for name in ("dense-canonical", "dense-collisions"):
            gas = twin(WORKLOADS[name][0](), isa)
            gas.step(5)
            report({f"a frame of {name}": partial(canvas.draw, gas, view_of(gas), (1000, 660), fine=False)})


def in_the_browser(scene: str) -> None:
    """At 1280×720 in headless Chromium, with the server on the same cores."""
    with browser_page() as page, served(scene, "--set=ticks=10000") as url:
        page.goto(url)
        page.wait_for_selector("#picture[width]")
        print(f"{scene}: {page.evaluate(COUNT_FRAMES):.0f} frames a second", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state, mock.patch.dict(os.environ, XDG_STATE_HOME=state):
        main(os.environ.get("WORKLOADS", "").split())
