"""What a universe is made with, and what can be changed as it runs."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Self

from hopfloom.base.parameters import Checked, Choice, Flag, Real, Whole


@dataclass(frozen=True)
class Origin(Checked):
    level: Annotated[int, Whole(4, 7), "The field is 4·2^level cells a side."]
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the random numbers."]
    start: Annotated[str, Choice("pinpoint", "empty"), "A whole life, or an empty universe that never ages."]
    wheel: Annotated[bool, Flag(), "Whether the first cells are painted as a colour wheel."]

    @property
    def side(self) -> int:
        return 4 << self.level


@dataclass(frozen=True)
class PulseSettings(Checked):
    gravity: Annotated[float, Real(0, 0.0001), "Newton's constant, divided by the side of the field."] = 5e-7
    softening: Annotated[
        float | None, Real(0, 128), "The distance in cells within which gravity fades; by default 1/32 of the side."
    ] = None
    viscosity: Annotated[float, Real(0, 1), "How fast a body takes on its neighbours' velocity."] = 0.012
    frame_drag: Annotated[float, Real(-1, 1), "Radians by which velocities turn in a flip, at first."] = 0.012
    sticking: Annotated[float, Real(0, 1), "The chance, per unit mass, that crowded bodies merge."] = 0.004
    first_wells: Annotated[int, Whole(0, 64), "The most wells that the big bang makes."] = 7
    dilation_depth: Annotated[float, Real(0.5, 1024), "Half the factor by which light slows in a life."] = 64
    life: Annotated[int, Whole(1, 100_000), "Flips from the big bang until light is at its slowest."] = 1400
    decay: Annotated[int, Whole(1, 100_000), "Flips in which everything fades, at the end."] = 320
    substeps: Annotated[int, Whole(1, 16), "Steps of gravity in a flip."] = 1

    def completed(self, origin: Origin) -> Self:
        """The same settings, with the default of `softening` worked out for this size."""
        return self.replace({"softening": origin.side / 32}) if self.softening is None else self


class Purpose(IntEnum):
    """What a random number is for. native/pulse/law.hpp has those below 16."""

    PAINT = 16
    DISC = 17
    DECAY = 18
    NOISE = 26
    JITTER_X = 27
    JITTER_Y = 28
