"""Stories, each beside the cost of only stepping the same run and tracing its strands at every tick."""

from functools import partial
from statistics import median

from timing import seconds

import hopfloom as hl


def step_and_trace(world: hl.World, ticks: int) -> None:
    fork = world.fork()
    for tick in range(ticks + 1):
        fork.seek(tick)
        hl.topology(fork)


def compare(label: str, world: hl.World, ticks: int, repeats: int = 1) -> None:
    works = (partial(work, world, ticks) for work in (hl.story, step_and_trace))
    told, traced = (median(seconds(work) for _ in range(repeats)) for work in works)
    print(f"{label}, {ticks:,} ticks: {told:.2f} s; stepping and tracing alone, {traced:.2f} s")


smash = hl.open("smash")
print(f"the first story of the smash, with its imports: {seconds(lambda: hl.story(smash, 300)):.2f} s")
compare("the smash, with causes", smash, 300, repeats=5)
compare("96 fibres at rest", hl.open("hopfion-dense"), 5000)

fibres = hl.open("hopfion-dense")
fibres.apply(hl.Throw(tuple(hl.topology(fibres).strands[40].points[0]), (0, 1, -1), 3, 120))
compare("96 fibres hit by a ball", fibres, 5000)

foam = hl.Field(boundary="periodic")
foam.apply(hl.Foam(most=20, chance=0.05))
compare("thin foam in 400,000 nodes", foam, 300)

fluid = hl.Automaton("superfluid", boundary="periodic")
fluid.apply(hl.Weave("7_1"))
compare("a vortex 7_1", fluid, 2000)
