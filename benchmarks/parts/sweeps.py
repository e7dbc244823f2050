"""Sweeps through the command and through Python, beside a plain loop over a sample of the same runs."""

import itertools
import tempfile

import numpy as np
from timing import command_seconds, seconds

import hopfloom as hl

SAMPLE = 7  # the loop makes every seventh run
VARY = {"throw.quanta": range(10, 201, 10), "throw.radius": np.arange(1, 6, 0.25)}


def loop() -> None:
    for values in list(itertools.product(*VARY.values()))[::SAMPLE]:
        world = hl.open("smash", dict(zip(VARY, values, strict=True)))
        world.seek(300)
        world.digest(), hl.topology(world).summary


with tempfile.TemporaryDirectory() as folder:
    words = "sweep smash --vary throw.quanta=10:200:10 --vary throw.radius=1:5.75:0.25 -o a.csv"
    print(f"command, 400 smashes, from start to plot: {command_seconds(words, folder):.1f} s")
    print(f"command, the same again, with every row there: {command_seconds(words, folder):.1f} s")
    words = "sweep smash --vary throw.quanta=1,2 --ticks 1 -o b.csv"
    print(f"command, two runs of one tick: {command_seconds(words, folder):.1f} s")
print(f"a plain loop of the 400 on every core, scaled up: {seconds(loop) * 400 / -(-400 // SAMPLE):.1f} s")

small = seconds(lambda: hl.sweep("smash", {"throw.quanta": [1, 2]}, ticks=1))
print(f"Python, two runs of one tick, with its imports: {small:.1f} s")
large = seconds(lambda: hl.sweep("smash", VARY, sample=40, story=True, measure=lambda world: world["heat"].max()))
print(f"Python, 40 of the smashes at random, with their stories and a measure: {large:.1f} s")
