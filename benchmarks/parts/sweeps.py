"""400 smashes of 300 ticks through the command, beside a plain loop over a sample of the same runs."""

import itertools
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from timing import seconds

import hopfloom as hl

SAMPLE = 7  # the loop makes every seventh run


def loop() -> None:
    for quanta, radius in list(itertools.product(range(10, 201, 10), np.arange(1, 6, 0.25)))[::SAMPLE]:
        world = hl.open("smash", {"throw.quanta": quanta, "throw.radius": radius})
        world.seek(300)
        world.digest(), hl.topology(world).summary


with tempfile.TemporaryDirectory() as folder:

    def timed(words: str) -> float:
        command = [sys.executable, "-m", "hopfloom", "sweep", "smash", *words.split()]
        return seconds(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))

    words = "--vary throw.quanta=10:200:10 --vary throw.radius=1:5.75:0.25 -o a.csv"
    print(f"400 smashes, from start to plot: {timed(words):.1f} s")
    print(f"the same again, with every row there: {timed(words):.1f} s")
    print(f"100 of them at random, with their stories: {timed(f'{words} --sample 100 --story --overwrite'):.1f} s")
    print(f"two runs of one tick: {timed('--vary throw.quanta=1,2 --ticks 1 -o b.csv'):.1f} s")
print(f"a plain loop on every core, scaled up from a sample: {seconds(loop) * 400 / -(-400 // SAMPLE):.1f} s")
