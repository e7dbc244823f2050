"""The closed strands that a world holds, what knots they are and how they link."""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.core.world import World
from hopfloom.knots.geometry import Polygon, refusing_tangles
from hopfloom.knots.groups import Group, groups
from hopfloom.knots.naming import Knot, link_jones, name_knot
from hopfloom.knots.polynomials import Polynomial

MOST_SHOWN = 12  # strands whose linking matrix is printed


@dataclass(frozen=True, eq=False, repr=False)
class Strand:
    """A cycle of three or more aimed nodes that holds some quanta, in the order of its flow."""

    grid: Grid
    nodes: Nodes
    spins: NDArray[np.uint8]

    def __repr__(self) -> str:
        return f"<Strand of {len(self.nodes)} nodes: {self.label}>"

    @cached_property
    def points(self) -> Points:
        """Shape (n, 3), or (n, 2) in a flat field. They are inside the box, so they jump where a periodic one wraps."""
        return self.grid.points(self.nodes)

    @cached_property
    def polygon(self) -> Polygon:
        """Its sites, followed out of a periodic box where it wraps."""
        hops = self.grid.ports[self.spins - 1]
        return self.grid.sites(self.nodes[:1]) + hops.cumsum(axis=0, dtype=np.int32) - hops

    @cached_property
    def winding(self) -> tuple[int, ...]:
        """How often it goes round a periodic box, along each axis."""
        return tuple((self.grid.ports[self.spins - 1].sum(axis=0) // self.grid.size).tolist())

    @cached_property
    def knot(self) -> Knot | None:
        """Its knot type. None in a flat world, and for a strand that goes round the box."""
        if self.grid.dimensions != 3 or any(self.winding):
            return None
        return _knot_of_shape((self.polygon - self.polygon[0]).tobytes())

    @property
    def label(self) -> str:
        return self.knot.label if self.knot else f"winding {self.winding}" if any(self.winding) else "loop"


@functools.lru_cache(maxsize=2048)
def _knot_of_shape(polygon: bytes) -> Knot:
    return name_knot(np.frombuffer(polygon, np.int32).reshape(-1, 3))


@dataclass(frozen=True, repr=False)
class Topology:
    """A world's closed strands. Their names and linking numbers are worked out when they are first asked for."""

    strands: list[Strand]

    @cached_property
    def nodes(self) -> Nodes:
        """The nodes of every strand, one strand after another."""
        return np.concatenate([np.empty(0, np.int32), *(strand.nodes for strand in self.strands)])

    @cached_property
    def owners(self) -> NDArray[np.int32]:
        """The number of the strand that each of `nodes` is on."""
        return np.arange(len(self.strands), dtype=np.int32).repeat([len(strand.nodes) for strand in self.strands])

    @cached_property
    def linking(self) -> NDArray[np.int32]:
        """Shape (n, n), signed by the flow. A strand with no `knot` has no linking number, and its row is 0.

        In a periodic box a strand's linking with all the repeats of another is summed.
        """
        count = len(self.strands)
        knotted = self._in_space()
        repeats = [(k, self.strands[k].polygon) for k in knotted] + self._repeats(knotted)
        if max(count, len(repeats)) > _native.MAX_LINKED:
            raise HopfloomError(f"there are too many strands to link; the limit is {_native.MAX_LINKED:,}")
        with refusing_tangles():
            found = _native.linking([polygon for _, polygon in repeats])[: len(knotted)]
        matrix = np.zeros((count, count), np.int32)
        np.add.at(matrix, np.ix_(knotted, [k for k, _ in repeats]), found)
        np.fill_diagonal(matrix, 0)
        return matrix

    @property
    def total_linking(self) -> int:
        """The sum over all pairs of the size of their linking number."""
        return int(abs(self.linking).sum()) // 2

    @cached_property
    def groups(self) -> list[Group]:
        """The sets of strands that are linked together, each with its name as a link."""
        polygons = {k: self.strands[k].polygon for k in self._in_space()}
        if len(polygons) < 2:
            return []
        grid = self.strands[0].grid
        return groups(polygons, self.linking, grid.size if grid.boundary == "periodic" else None)

    @cached_property
    def jones(self) -> Polynomial | None:
        """The Jones polynomial of the whole link. None if that is too tangled, empty, flat or across a periodic
        edge.
        """
        everyone = list(range(len(self.strands)))
        if not everyone or not all(strand.knot for strand in self.strands) or self._repeats(everyone):
            return None
        return link_jones([strand.polygon for strand in self.strands])

    @property
    def summary(self) -> str:
        """The strands' knot types as text, such as "3_1, 2 × 0_1"."""
        return _tally(strand.label for strand in self.strands)

    @property
    def link_summary(self) -> str:
        """The linked groups as text, such as "L6a4, 2 × L2a1"."""
        return _tally(group.label for group in self.groups)

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self._heading(), *("  ".join(map(str.rjust, row, widths)) for row in rows)])

    def _repr_html_(self) -> str:
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in self._rows())
        return f"<p>{escape(self._heading())}</p><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _heading(self) -> str:
        count = len(self.strands)
        linkable = 1 < count <= _native.MAX_LINKED and self.strands[0].grid.dimensions == 3
        linked = f"; total linking {self.total_linking:,}" if linkable else ""
        linked += f"; links: {self.link_summary}" if linkable and self.groups else ""
        return f"{count:,} closed strand{'s' * (count != 1)}{f': {self.summary}' * (count > 0)}{linked}"

    def _rows(self) -> list[list[str]]:
        if not 1 < len(self.strands) <= MOST_SHOWN:
            return []
        links = self.linking if self.strands[0].grid.dimensions == 3 else self.linking[:, :0]
        rows = [[str(k), str(len(s.nodes)), s.label, *map(str, links[k])] for k, s in enumerate(self.strands)]
        return [["strand", "nodes", "knot", *map(str, range(links.shape[1]))], *rows]

    def _in_space(self) -> list[int]:
        """The strands that can be knotted and linked: those of a 3D field that do not go round the box."""
        return [k for k, strand in enumerate(self.strands) if strand.grid.dimensions == 3 and not any(strand.winding)]

    def _repeats(self, chosen: list[int]) -> list[tuple[int, Polygon]]:
        """The shifted copies of strands that a periodic box brings within reach of the strands themselves."""
        if not chosen or self.strands[0].grid.boundary != "periodic":
            return []
        size, polygons = np.array(self.strands[0].grid.size), [self.strands[k].polygon for k in chosen]
        lows, highs = np.array([p.min(axis=0) for p in polygons]), np.array([p.max(axis=0) for p in polygons])
        firsts, lasts = -((highs - lows.min(axis=0)) // size), (highs.max(axis=0) - lows) // size
        return [
            (k, (polygon + size * shift).astype(np.int32))
            for k, polygon, first, last in zip(chosen, polygons, firsts, lasts, strict=True)
            for shift in itertools.product(*map(range, first, last + 1))
            if any(shift)
        ]


def _tally(labels: Iterable[str]) -> str:
    return ", ".join(f"{count} × {label}" if count > 1 else label for label, count in Counter(labels).items()) or "none"


def topology(field: World[Any]) -> Topology:
    """Find the strands that are closed at this tick.

    Args:
        field: A world that has strands, such as a `Field`.

    Returns:
        The strands, with their knots and linking numbers. Each starts at its lowest node, and they are sorted by it.
    """
    if not (isinstance(field, World) and field.has_strands):
        raise refusal("the world", "one with strands, such as a Field", field)
    return Topology([Strand(field.grid, *path) for path in field.strand_paths()])
