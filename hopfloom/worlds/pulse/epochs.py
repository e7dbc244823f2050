"""The epochs, and all that follows from the time alone: dilation, the speed of light and the moving frame."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from hopfloom.worlds.pulse.arithmetic import ARITHMETIC, LATEST_LAW, Arithmetic
from hopfloom.worlds.pulse.settings import Origin, PulseSettings

EPOCHS = PINPOINT, NOVA, PHYSICAL, DECAY = "pinpoint", "nova", "physical", "decay"
NOVA_FLIPS = 48
OVERTIME = 1.25  # after this many times `life`, decay begins however many wells are left
COLDEST, HOTTEST, LAST_LIGHT = 1200, 10_000, 3000  # kelvins: an empty core, a full one, and the end of the nova


class Clock(NamedTuple):
    tick: int
    epoch: int  # a place in EPOCHS
    began: int  # the tick at which this epoch began
    offset: float  # how far the data's frame has run along y


@dataclass(frozen=True)
class EpochState:
    origin: Origin
    settings: PulseSettings
    clock: Clock
    law: int = LATEST_LAW

    @property
    def arithmetic(self) -> Arithmetic:
        return ARITHMETIC[self.law]

    @property
    def epoch(self) -> str:
        return EPOCHS[self.clock.epoch]

    @property
    def age(self) -> int:
        """The flips since this epoch began."""
        return self.clock.tick - self.clock.began

    @property
    def endless(self) -> bool:
        return self.origin.start == "empty"

    @property
    def has_matter(self) -> bool:
        return self.epoch in (PHYSICAL, DECAY)

    @property
    def burst(self) -> float:
        """The share of the nova that has passed."""
        return self.age / NOVA_FLIPS if self.epoch == NOVA else float(self.has_matter)

    @property
    def tau(self) -> float:
        """The share of the dilation that has passed."""
        if self.epoch == PHYSICAL and not self.endless:
            return min(1, self.age / self.settings.life)
        return float(self.epoch == DECAY)

    @property
    def fade(self) -> float:
        return min(1, self.age / self.settings.decay) if self.epoch == DECAY else 0

    @cached_property
    def scale(self) -> float:
        return float(self.arithmetic.scalar_power(2 * self.settings.dilation_depth, self.tau))

    @property
    def harmonic(self) -> int:
        return 1 + math.floor(math.log2(self.scale) + 1e-12)  # a power of two may have been rounded down

    @property
    def light_speed(self) -> float:
        return self.origin.side / (2 * self.scale)

    @property
    def gravity(self) -> float:
        return self.settings.gravity * self.origin.side

    @property
    def afterglow(self) -> float:
        """The temperature of every cell from the nova on."""
        return HOTTEST * math.pow(LAST_LIGHT / HOTTEST, self.burst) / self.scale

    @property
    def frame_speed(self) -> float:
        if self.epoch == PINPOINT or self.endless:
            return 0
        since_nova = {NOVA: self.age, PHYSICAL: self.age + NOVA_FLIPS, DECAY: math.inf}[self.epoch]
        return self.light_speed * max(float(self.arithmetic.scalar_exp2(-since_nova / 6)), 1 / 512)

    def next(self) -> "EpochState":
        offset = (self.clock.offset + self.frame_speed) % self.origin.side
        return replace(self, clock=self.clock._replace(tick=self.clock.tick + 1, offset=offset))

    def next_epoch(self) -> "EpochState":
        return replace(self, clock=self.clock._replace(epoch=self.clock.epoch + 1, began=self.clock.tick))

    def life_is_over(self, wells: int) -> bool:
        return self.epoch == PHYSICAL and self.tau == 1 and (wells <= 1 or self.age >= OVERTIME * self.settings.life)
