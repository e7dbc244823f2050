"""Stories, each beside the cost of only stepping the same run and tracing its strands at every tick."""

import tempfile
from functools import partial
from statistics import median

from timing import command_seconds, seconds

import hopfloom as hl


def step_and_trace(world: hl.World, ticks: int) -> None:
    fork = world.fork()
    for tick in range(ticks + 1):
        fork.seek(tick)
        hl.topology(fork)


def time_story(label: str, world: hl.World, ticks: int, repeats: int = 1) -> None:
    works = (partial(work, world, ticks) for work in (hl.story, step_and_trace))
    told, traced = (median(seconds(work) for _ in range(repeats)) for work in works)
    print(f"{label}, {ticks:,} ticks: {told:.2f} s; stepping and tracing alone, {traced:.2f} s")


smash = hl.open("smash")
print(f"the first story of the smash, with its imports: {seconds(lambda: hl.story(smash, 300)):.2f} s")
time_story("the smash, with causes", smash, 300, repeats=5)
time_story("96 fibres at rest", hl.open("hopfion-dense"), 5000)

fibres = hl.open("hopfion-dense")
fibres.apply(hl.Throw(tuple(hl.topology(fibres).strands[40].points[0]), (0, 1, -1), 3, 120))
time_story("96 fibres hit by a ball", fibres, 5000)

for label, foam, ticks in (("thin", hl.Foam(most=20, chance=0.05), 300), ("dense", hl.Foam(), 30)):
    field = hl.Field(boundary="periodic")
    field.apply(foam)
    time_story(f"{label} foam in 400,000 nodes", field, ticks)

fluid = hl.Automaton("superfluid", boundary="periodic")
fluid.apply(hl.Weave("7_1"))
time_story("a vortex 7_1", fluid, 1000)

other = hl.open("smash", {"throw.radius": 3})
print(f"comparing two smashes, 300 ticks: {seconds(lambda: hl.compare(smash, other)):.2f} s")

with tempfile.TemporaryDirectory() as folder:
    for words in ("story retie", "story smash", "story smash -o smash.png", "story untying --json"):
        print(f"hopfloom {words}: {command_seconds(words, folder):.2f} s")
