from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.actions.region import Region
from hopfloom.errors import HopfloomError
from hopfloom.parameters import Kind, Real, Several, Whole
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.field import Field, warm
from hopfloom.worlds.world import MAX_TICK

Value = int | tuple[int, int] | NDArray[Any] | None


class Values(Kind):
    """A constant, a pair (lowest, highest) for noise, or an array that broadcasts to the whole register."""

    def __init__(self, high: int) -> None:
        self.each = Whole(0, high)

    def check(self, name: str, value: Any) -> Value:
        if isinstance(value, np.ndarray):
            return value.copy()
        if not isinstance(value, tuple | list):
            return self.each.check(name, value)
        low, high = Several(self.each, 2).check(f"the noise range of {name}", value)
        if low > high:
            raise HopfloomError(f"the noise range of {name} runs backwards; write [{high}, {low}]")
        return low, high


@dataclass(frozen=True)
class Fill(Region):
    """Sets registers in a region. Those not given stay as they are, except that new quanta are laid warm."""

    _: KW_ONLY
    quanta: Annotated[Value, Values(255), "A constant, [lowest, highest] for noise, or an array."] = None
    spin: Annotated[Value, Values(15), "As for quanta: 0 is inert, and ports count from 1."] = None
    buffer: Annotated[Value, Values(255), "As for quanta."] = None
    tension: Annotated[Value, Values(255), "As for quanta."] = None
    heat: Annotated[Value, Values(65_535), "As for quanta; by default 18 for each new quantum."] = None
    chance: Annotated[float, Real(0, 1), "The chance that each node of the region is set."] = 1.0
    seed: Annotated[int, Whole(0, 2**63 - 1), "The seed of the noise and the chance."] = 0
    period: Annotated[int | None, Whole(2, MAX_TICK), "Ticks in one pulse of the quanta, for a repeated fill."] = None
    swing: Annotated[float, Real(0, 1), "The share of the quanta by which a pulse falls from its peak."] = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.period and self.quanta is None:
            raise HopfloomError("period pulses the quanta, so it needs quanta")

    def resolve(self, world: Field) -> Edit:
        given = {name: value for name in world.registers if (value := getattr(self, name)) is not None}
        if not given:
            raise HopfloomError(f"a fill needs a value for at least one of {', '.join(world.registers)}")
        nodes, random = self.nodes(world.grid), np.random.default_rng(self.seed)
        if self.chance < 1:
            nodes = nodes[random.random(len(nodes), np.float32) < self.chance]

        values: dict[str, Any] = {}
        for name, value in given.items():
            if isinstance(value, tuple):
                world.checked(name, value, (2,))
                values[name] = random.integers(value[0], value[1] + 1, len(nodes), np.int32)
            elif isinstance(value, np.ndarray):
                values[name] = world.checked(name, value, world.grid.shape).ravel()[nodes]
            else:
                values[name] = value
        if self.period:
            fallen = (1 - np.cos(2 * np.pi * (world.tick % self.period) / self.period)) / 2
            values["quanta"] = np.rint(values["quanta"] * (1 - self.swing * fallen))
        if "quanta" in values and "heat" not in values:
            values["heat"] = warm(values["quanta"])
        return world.patch(nodes, values)
