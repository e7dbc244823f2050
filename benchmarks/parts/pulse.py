"""The pulse through its public names, with rings and history on, and its ring search against the yardstick."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from browser import browser_page, served
from timing import report, seconds
from yardstick.plain_rings import PlainRings

import hopfloom as hl
from hopfloom import _native

EPOCH_TICKS = {"pinpoint": 200, "nova": 290, "physical": 600, "decay": 1950}
# The tick and the time of each frame that the page draws in some seconds.
WATCH = """async (seconds) => {
  const frames = [], tick = () => Number(document.getElementById("tick").value);
  document.getElementById("picture").addEventListener("frame", (e) => e.detail && frames.push([tick(), e.timeStamp]));
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  return frames;
}"""


def live(pulse: hl.Pulse) -> None:
    while not pulse.done:
        pulse.step(20)


def lives(*levels_and_threads: tuple[int, int]) -> None:
    hl.Pulse(4).step(130)  # loads SciPy
    for level, threads in levels_and_threads:
        pulse = hl.Pulse(level, threads=threads)
        print(
            f"a life at level {level} on {threads} threads: {seconds(partial(live, pulse)):.2f} s, {pulse.tick} flips"
        )


def life_with_avx2() -> None:
    """In a process of its own, since NumPy and the C library choose their instructions as they load."""
    only_avx2 = {
        "HOPFLOOM_ISA": "avx2",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL",
    }
    if "avx2" in _native.instruction_sets():
        print("with only AVX2, ", end="", flush=True)
        subprocess.run([sys.executable, __file__, "one life"], env=os.environ | only_avx2, check=True)


def readings() -> None:
    pulse = hl.open("life")
    live(pulse)
    seeks = [seconds(partial(pulse.seek, tick)) for tick in np.random.default_rng(0).integers(0, pulse.tick, 40)]
    print(f"a seek to any tick: {median(seeks) * 1e3:.0f} ms (worst {max(seeks) * 1e3:.0f})")
    for epoch, tick in EPOCH_TICKS.items():
        pulse.seek(tick)
        report({f"glow texture, {epoch}": partial(hl.texture, pulse), f"a flip, {epoch}": pulse.step})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "life.hopf")
        saving, opening = seconds(partial(hl.save, pulse, path)), seconds(partial(hl.open, path))
        print(f"a life saves in {saving:.1f} s to {path.stat().st_size / 1e6:.0f} MB, and opens in {opening:.2f} s")


def scattered(kind: type, count: int, whole_births: bool = True):  # the yardstick's own workload
    random, field = np.random.default_rng(0), kind((256, 256))
    places = random.uniform(0, 256, (count, 2))
    for (x, y), born in zip(places, (random.integers if whole_births else random.uniform)(0, 20, count), strict=True):
        field.add_source(x, y, born)
    return partial(field.meetings, 100)


def rings() -> None:
    for count in (32, 512):
        plain, ours = scattered(PlainRings, count), scattered(hl.RingField, count)
        slow = seconds(lambda: np.testing.assert_array_equal(plain(), ours()))  # noqa: B023
        fast = median(seconds(ours) for _ in range(21))
        print(f"meetings of {count} sources: {fast * 1e3:.2f} ms; yardstick {slow * 1e3:,.0f} ms, {slow / fast:,.0f}×")
    report(
        {
            "meetings of 16,384 sources": scattered(hl.RingField, 16_384),
            "the same, with no two born in step": scattered(hl.RingField, 16_384, whole_births=False),
            "meetings of 262,144 sources": scattered(hl.RingField, 262_144),
        }
    )


def in_the_browser() -> None:
    for level, start, duration in ((6, 190, 8), (6, 1900, 3), (7, 700, 3)):
        with browser_page() as page, served("life", f"--set=start_tick={start}", f"--set=world.level={level}") as url:
            page.goto(url)
            page.wait_for_selector("#picture[width]")
            ticks, times = np.transpose(page.evaluate(WATCH, duration))
        pulse = hl.Pulse(level, history_mb=0)
        pulse.seek(ticks.max())
        epochs = pulse.series["epoch"][ticks[1:].astype(int)]
        for epoch in np.unique(epochs):
            rate, flips = 1000 / np.diff(times)[epochs == epoch].mean(), np.diff(ticks)[epochs == epoch].mean()
            print(f"level {level}, {list(EPOCH_TICKS)[epoch]}: {rate:.0f} frames a second, {flips:.1f} flips a frame")


if sys.argv[1:] == ["one life"]:
    lives((6, 2))
elif __name__ == "__main__":
    rings()
    readings()
    lives((4, 2), (5, 2), (6, 1), (6, 2), (7, 2))
    life_with_avx2()
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state  # for the viewer's autosaves
        in_the_browser()
