"""Playing, pausing and seeking."""

import time
from typing import Any

import numpy as np

from hopfloom.parameters import Real
from hopfloom.worlds.world import TICK, World

SPEED = Real(1, 2000)
BUDGET = 0.025  # seconds of a frame, after which no more ticks are begun in it


class Transport:
    def __init__(self) -> None:
        self.speed = 30.0  # ticks a second
        self.playing = 0  # 1 forwards, -1 backwards
        self.wanted_tick: int | None = None

    @property
    def moving(self) -> bool:
        return self.playing != 0 or self.wanted_tick is not None

    def play(self, direction: int) -> None:
        self.playing, self.wanted_tick = int(np.sign(direction)), None

    def set_speed(self, ticks_a_second: float) -> None:
        self.speed = SPEED.check("speed", ticks_a_second)

    def seek(self, tick: int) -> None:
        """Only the last of a quick run of seeks is carried out, by `advance`."""
        self.playing, self.wanted_tick = 0, TICK.check("tick", tick)

    def step(self, world: World[Any], ticks: int) -> None:
        self.seek(max(0, (world.tick if self.wanted_tick is None else self.wanted_tick) + ticks))

    def advance(self, world: World[Any], seconds: float) -> None:
        """Move the world on by one frame."""
        try:
            if self.wanted_tick is not None:
                world.seek(min(self.wanted_tick, world.last_tick))
                _run_towards(world, self.wanted_tick, 3 * BUDGET)
                self.wanted_tick = None if world.tick == self.wanted_tick else self.wanted_tick
            elif self.playing:
                target = max(0, world.tick + self.playing * max(1, round(seconds * self.speed)))
                world.seek(min(target, world.tick))
                _run_towards(world, target, BUDGET)
                self.playing *= world.tick > 0
        except Exception:
            self.play(0)
            raise


def _run_towards(world: World[Any], target: int, seconds: float) -> None:
    deadline, ticks = time.monotonic() + seconds, 1
    while world.tick < target and (ticks == 1 or time.monotonic() < deadline):
        world.seek(min(target, world.tick + ticks))
        ticks *= 2
