from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.errors import HopfloomError
from hopfloom.parameters import MAX_DISTANCE, POINT, Choice, Kind, Real, Several, Whole
from hopfloom.worlds.edits import Action, Edit
from hopfloom.worlds.field import Field, warm
from hopfloom.worlds.grid import Grid, Nodes
from hopfloom.worlds.world import MAX_TICK

Value = int | tuple[int, int] | NDArray[Any] | None
DISTANCE = Real(0, MAX_DISTANCE)
# The fields that shape each region, beyond its center.
SHAPES = {"box": ("size",), "ball": ("radius",), "disc": ("radius", "depth"), "ring": ("radius", "inner", "depth")}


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
class Fill(Action):
    """Sets registers in a region. Those not given stay as they are, except that new quanta are laid warm."""

    region: Annotated[str, Choice(*SHAPES), "A box, a ball, or a disc or ring in the xy plane."] = "box"
    _: KW_ONLY
    center: Annotated[tuple[float, ...] | None, POINT, "The region's middle; by default that of the world."] = None
    size: Annotated[
        tuple[float, ...] | None, Several(DISTANCE, 2, 3), "The sides of a box; by default the whole world's."
    ] = None
    radius: Annotated[float | None, DISTANCE, "The radius of a ball or a disc, or the outer one of a ring."] = None
    inner: Annotated[float | None, DISTANCE, "The inner radius of a ring."] = None
    depth: Annotated[float | None, DISTANCE, "The thickness along z of a disc or a ring in 3D; by default 1."] = None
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
        for name in ("size", "radius", "inner", "depth"):
            given, used = getattr(self, name) is not None, name in SHAPES[self.region]
            if given and not used:
                raise HopfloomError(f"a {self.region} has no {name}; it takes {' and '.join(SHAPES[self.region])}")
            if used and not given and name in ("radius", "inner"):
                raise HopfloomError(f"a {self.region} needs its {name}")
        if self.period and self.quanta is None:
            raise HopfloomError("period pulses the quanta, so it needs quanta")

    def resolve(self, world: Field) -> Edit:
        given = {name: value for name in world.registers if (value := getattr(self, name)) is not None}
        if not given:
            raise HopfloomError(f"a fill needs a value for at least one of {', '.join(world.registers)}")
        nodes, random = self._nodes(world.grid), np.random.default_rng(self.seed)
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

    def _nodes(self, grid: Grid) -> Nodes:
        center = grid.center if self.center is None else grid.vector("center", self.center)
        if self.depth is not None and grid.dimensions == 2:
            raise HopfloomError(f"{grid.lattice} is flat, so a {self.region} on it has no depth")
        if self.radius is not None:
            round_axes = grid.dimensions if self.region == "ball" else 2
            depth = 1 if self.depth is None else self.depth
            reach = [self.radius] * round_axes + [depth / 2] * (grid.dimensions - round_axes)
            nodes, offsets = grid.around(center, reach)
            distance = np.linalg.norm(offsets[:, :round_axes], axis=1)
            in_depth = (offsets[:, round_axes:] < depth / 2 - 1e-9).all(axis=1)
            nodes = nodes[in_depth & (distance <= self.radius + 1e-9) & (distance >= (self.inner or 0) - 1e-9)]
        elif self.size is None and self.center is None:
            nodes = np.arange(grid.count, dtype=np.int32)
        else:
            half = (grid.extent if self.size is None else grid.vector("size", self.size)) / 2
            nodes, offsets = grid.around(center, half)
            nodes = nodes[(offsets < half - 1e-9).all(axis=1)]  # half open, so that a side of n holds n sites
        if not len(nodes):
            raise HopfloomError(f"the {self.region} holds no node of the world ({grid}); check its center and size")
        return nodes
