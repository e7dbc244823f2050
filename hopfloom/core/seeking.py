"""Going to a far tick in short hops, so that the caller can show progress, save, or stop on the way."""

from collections.abc import Callable, Iterator
from typing import Any

from hopfloom.base.progress import counting
from hopfloom.core.world import TICK, World

LONGEST_HOP = 64  # ticks


def hops_towards(world: World[Any], tick: int) -> Iterator[None]:
    """Move the world to `tick`, and pause after each hop that falls short of it. The first hops are the shortest."""
    world.seek(min(TICK.check("the tick", tick), world.last_tick))
    hop = 1
    while world.tick < tick:
        world.seek(min(tick, (world.tick // hop + 1) * hop))
        hop = min(2 * hop, LONGEST_HOP, 4 * world.history.engine.batch)
        if world.tick < tick:
            yield


def go_to(world: World[Any], tick: int, after_hop: Callable[[], None] = lambda: None) -> None:
    """Move the world to `tick`, and report the progress."""
    with counting(tick, "tick") as report:
        for _ in hops_towards(world, tick):
            report(world.tick)
            after_hop()
