"""Playing, pausing and seeking."""

import time
from typing import Any

import numpy as np

from hopfloom.base.errors import HopfloomError
from hopfloom.core.seeking import hops_towards
from hopfloom.core.world import TICK, World
from hopfloom.render.view import SPEED, View

BUDGET = 0.025  # seconds of a frame, after which no more ticks are begun in it


class Transport:
    def __init__(self) -> None:
        self.speed = View.speed  # ticks a second
        self.playing = 0  # 1 forwards, -1 backwards
        self.wanted_tick: int | None = None
        self._seek_begun = True

    @property
    def moving(self) -> bool:
        return self.playing != 0 or self.wanted_tick is not None

    def play(self, direction: int) -> None:
        self.playing, self.wanted_tick = int(np.sign(direction)), None

    def toggle(self, direction: int) -> None:
        """Pause if it is playing that way or backwards. If not, play that way, after any seek that is under way."""
        if self.playing in (direction, -1):
            self.play(0)
        else:
            self.playing = direction

    def set_speed(self, ticks_a_second: float) -> None:
        self.speed = SPEED.check("speed", ticks_a_second)

    def seek(self, tick: int) -> None:
        """Only the last of a quick run of seeks is carried out, by `advance`."""
        self.playing, self.wanted_tick = 0, TICK.check("tick", tick)
        self._seek_begun = False

    def begin_seek(self, world: World[Any]) -> None:
        """Do not wait for the next frame, since a command that came after the seek must act on the new tick."""
        if self.wanted_tick is not None and not self._seek_begun:
            self.advance(world, 0)

    def step(self, world: World[Any], ticks: int) -> None:
        self.seek(max(0, (world.tick if self.wanted_tick is None else self.wanted_tick) + ticks))

    def advance(self, world: World[Any], seconds: float) -> None:
        """Move the world on by one frame."""
        try:
            if self.wanted_tick is not None:
                self._seek_begun = True
                _run_towards(world, self.wanted_tick, 3 * BUDGET)
                self.wanted_tick = None if world.tick == self.wanted_tick else self.wanted_tick
            elif self.playing:
                target = max(0, world.tick + self.playing * max(1, round(seconds * self.speed)))
                _run_towards(world, target, BUDGET)
                self.playing *= world.tick > 0
        except Exception as error:
            self.play(0)
            for name in world.missing_actions:
                if str(error).startswith(f"the {name} scheduled"):  # its own advice is for Python and the command line
                    raise HopfloomError(
                        f"the run cannot go on to tick {world.tick + 1} until you drop its action {name!r}"
                    ) from error
            raise


def _run_towards(world: World[Any], target: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for _ in hops_towards(world, target):
        if time.monotonic() >= deadline:
            break
