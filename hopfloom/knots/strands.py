"""The closed strands that a field holds."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hopfloom import _native
from hopfloom.errors import refusal
from hopfloom.worlds.field import Field
from hopfloom.worlds.grid import Grid, Nodes, Points
from hopfloom.worlds.world import World


@dataclass(frozen=True, eq=False)
class Strand:
    """A cycle of three or more aimed nodes that holds some quanta, in the order of its flow."""

    grid: Grid
    nodes: Nodes

    def __repr__(self) -> str:
        return f"<Strand of {len(self.nodes)} nodes>"

    @cached_property
    def points(self) -> Points:
        """Shape (n, 3), or (n, 2) in a flat field."""
        return self.grid.points(self.nodes)


@dataclass(frozen=True)
class Topology:
    strands: list[Strand]

    def __str__(self) -> str:
        count, nodes = len(self.strands), sum(len(strand.nodes) for strand in self.strands)
        return f"{count} closed strand{'s' * (count != 1)}, {nodes:,} nodes in all"


def topology(field: World[Any]) -> Topology:
    """The strands that are closed at this tick. Each starts at its lowest node, and they are sorted by it."""
    if not isinstance(field, Field):
        raise refusal("the world", "a Field", field)
    cycles = _native.trace(field.grid.native, field.read("spin", None), field.occupied())
    return Topology([Strand(field.grid, nodes) for nodes in cycles])
