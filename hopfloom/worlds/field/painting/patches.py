"""Pieces of a field, copied to be read or stamped."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopfloom._native import BURST, MAX_SIDE, VACUUM_HEAT
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.base.parameters import POINT, Checked, Choice, Domain, Real
from hopfloom.core.grid import LATTICES, Grid
from hopfloom.worlds.field.steppers import REGISTERS
from hopfloom.worlds.field.world import Field

RADIUS = Real(0, 1000)


class Numbers(Domain):
    """An array of whole numbers, kept as a read-only copy."""

    def __init__(self, dtype: type[np.integer], low: int, high: int) -> None:
        self.dtype, self.low, self.high = dtype, low, high

    def check(self, name: str, value: Any) -> NDArray[Any]:
        wanted = f"whole numbers from {self.low:,} to {self.high:,}"
        try:
            array = np.asarray(value)
        except ValueError as error:
            raise refusal(name, f"rows of one length, of {wanted}", value) from error
        if array.dtype.kind not in "iuf":
            raise refusal(name, wanted, value)
        if not (fits := (array >= self.low) & (array <= self.high) & (array == np.floor(array))).all():
            raise refusal(name, wanted, array[~fits].flat[0].item())
        array = array.astype(self.dtype)
        array.flags.writeable = False
        return array


BYTES = Numbers(np.uint8, 0, 255)


@dataclass(frozen=True, eq=False, repr=False)
class Patch(Checked):
    """Some sites of a lattice, with their registers. One number for a register serves every site."""

    lattice: Annotated[str, Choice(*LATTICES), "The only lattice that it can be stamped on."]
    offsets: Annotated[NDArray[np.int32], Numbers(np.int32, -MAX_SIDE, MAX_SIDE), "Each site, from the middle one."]
    quanta: Annotated[Any, BYTES, "For each site."] = 0
    spin: Annotated[Any, BYTES, "For each site."] = 0
    buffer: Annotated[Any, BYTES, "For each site."] = 0
    tension: Annotated[Any, BYTES, "For each site."] = 0
    heat: Annotated[Any, Numbers(np.uint16, 0, 65_535), "For each site."] = VACUUM_HEAT

    def __post_init__(self) -> None:
        super().__post_init__()
        grid, offsets = Grid(self.lattice), self.offsets
        if offsets.shape[1:] != (grid.dimensions,) or not len(offsets):
            raise refusal("offsets", f"a list of sites, each of {grid.dimensions} coordinates", offsets.tolist())
        if len(between := offsets[~grid.is_site(offsets)]):
            raise HopfloomError(f"{between[0].tolist()} is no site of {self.lattice}: its sum must be even")
        ordered = offsets[np.lexsort(offsets.T)]
        if len(repeats := ordered[1:][(ordered[1:] == ordered[:-1]).all(axis=1)]):
            raise HopfloomError(f"the site {repeats[0].tolist()} is given twice")
        for name, values in self.registers.items():
            if values.shape not in ((), (len(offsets),)):
                raise refusal(
                    name, f"one number, or a list with one for each of the {len(offsets):,} sites", values.tolist()
                )
            object.__setattr__(self, name, np.broadcast_to(values, len(offsets)))
        if len(wrong := self.spin[(self.spin > len(grid.ports)) & (self.spin != BURST)]):
            raise refusal("spin", f"from 0 to {len(grid.ports)} on {self.lattice}, or {BURST}", wrong[0].item())

    def __repr__(self) -> str:
        return f"<Patch of {len(self.offsets):,} nodes of {self.lattice}, with {self.totals['quanta']:,} quanta>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Patch) and all(np.array_equal(v, getattr(other, k)) for k, v in vars(self).items())

    @property
    def registers(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in REGISTERS}

    @property
    def radius(self) -> float:
        """How far its sites reach."""
        return float(np.linalg.norm(self.offsets * LATTICES[self.lattice].scale, axis=1).max())

    @property
    def totals(self) -> dict[str, int]:
        """The sum of each register but spin, and counts of the nodes: all, those with quanta, and those aimed."""
        sums = {name: int(values.sum()) for name, values in self.registers.items() if name != "spin"}
        live, aimed = self.quanta | self.buffer, self.spin % BURST
        return {
            "nodes": len(self.offsets),
            "live": int(np.count_nonzero(live)),
            "aimed": int(np.count_nonzero(aimed)),
            **sums,
        }


def sample(field: Field, at: ArrayLike, radius: float) -> Patch:
    """Copy a round piece of a field, to read its totals or to stamp it elsewhere.

    Args:
        field: A `Field`.
        at: The middle of the piece, which goes to the nearest site.
        radius: How far it reaches. A periodic box wraps, and others clip.

    Returns:
        A `Patch`, which `Stamp` takes as a brush.
    """
    if not isinstance(field, Field):
        raise refusal("the world", "a Field", field)
    grid, reach = field.grid, RADIUS.check("radius", radius)
    center = grid.nearest_sites(grid.vector("at", POINT.check("at", at))[None])[0] * grid.scale
    nodes, offsets = grid.ball(center, reach)
    if not len(nodes):
        raise HopfloomError(f"the sample holds no node of the world ({grid}); check `at`")
    with field.lock:
        registers = {name: field.read(name, nodes) for name in REGISTERS}
    return Patch(grid.lattice, np.rint(offsets / grid.scale), **registers)
