"""The strands that a world holds, what knots they are and how they link."""

import contextlib
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.grid import Grid, Nodes, Points
from hopfloom.core.world import World
from hopfloom.knots.geometry import Polygon, refusing_tangles, resample, writhe
from hopfloom.knots.groups import Group, groups
from hopfloom.knots.naming import UNKNOT, Knot, link_jones, name_knot
from hopfloom.knots.polynomials import Polynomial

MOST_SHOWN = 12  # strands whose linking matrix is printed
KINK_LENGTH = 2  # a traced line has tiny kinks within each cell, which would add noise to its writhe


@dataclass(frozen=True, eq=False, repr=False)
class Strand:
    """A line that a world holds, in the order of its flow: a loop of the field, or a vortex.

    Attributes:
        polygon: Its points in whole numbers, for exact work. There are `steps` of them from one site to the next.
        nodes: The nearest node to each point.
        winding: How often it goes round a periodic box, along each axis.
        closed: Whether its last point is joined to its first.
        charge: In a flat world a vortex is a single point, and this is its sign, 1 or -1. It is 0 for a line.
    """

    grid: Grid
    polygon: Polygon
    nodes: Nodes
    winding: tuple[int, ...]
    closed: bool = True
    steps: int = 1
    charge: int = 0

    def __repr__(self) -> str:
        return f"<Strand of {len(self.nodes)} nodes: {self.label}>"

    @cached_property
    def path(self) -> Points:
        """Shape (n, 3), or (n, 2) in a flat world. It is followed out of a periodic box, so it never jumps."""
        return self.polygon * (self.grid.scale / self.steps)

    @cached_property
    def points(self) -> Points:
        """The same points inside the box, so they jump where a periodic one wraps."""
        return self.polygon % self.period * (self.grid.scale / self.steps)

    @property
    def period(self) -> NDArray[np.int64]:
        """The size of the box, in the units of `polygon`."""
        return np.multiply(self.grid.size, self.steps)

    @cached_property
    def length(self) -> float:
        """In the world's units. That of a closed strand includes the edge that closes it."""
        path = np.vstack([self.path, self.path[0] + self.grid.extent * self.winding]) if self.closed else self.path
        return float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum())

    @cached_property
    def shape_key(self) -> bytes:
        """Equal for two strands if one is an exact copy of the other, wherever it lies."""
        return (self.polygon - self.polygon[0]).tobytes()

    @property
    def is_loop_in_space(self) -> bool:
        """Whether it can be knotted and linked: it is closed, in 3D, and does not go round the box."""
        return self.closed and self.grid.dimensions == 3 and not any(self.winding)

    @cached_property
    def knot(self) -> Knot | None:
        """Its knot type. None in a flat world, and for a strand that is open or goes round the box."""
        return _knot_of_shape(self.shape_key) if self.is_loop_in_space else None

    @cached_property
    def writhe(self) -> float | None:
        """The Gauss sum over pairs of its edges, which measures how it coils. None if it has no `knot`."""
        if not self.is_loop_in_space:
            return None
        return writhe(self.path if self.steps == 1 else resample(self.path, KINK_LENGTH))

    @property
    def label(self) -> str:
        """The label of its knot, or else what it is, such as "winding (1, 0, 0)" or "antivortex"."""
        if self.knot:
            return self.knot.label
        if self.charge:
            return "vortex" if self.charge > 0 else "antivortex"
        return f"winding {self.winding}" if any(self.winding) else "loop" if self.closed else "open"


@functools.lru_cache(maxsize=2048)
def _knot_of_shape(polygon: bytes) -> Knot:
    return name_knot(np.frombuffer(polygon, np.int32).reshape(-1, 3))


@dataclass(frozen=True, repr=False)
class Topology:
    """A world's strands at one tick. Their names and linking numbers are worked out when they are first asked for.

    Attributes:
        strands: The closed ones.
    """

    strands: list[Strand]
    _find_open: Callable[[], list[Strand]] = list

    @cached_property
    def open_strands(self) -> list[Strand]:
        """The strands with two ends: those of the field that are cut, or the vortices that end on a wall."""
        return self._find_open()

    @property
    def length(self) -> float:
        """The total length of the strands, closed and open."""
        return sum((strand.length for strand in self.strands + self.open_strands), 0.0)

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
        count, knotted, most = len(self.strands), self._in_space(), _native.MAX_LINKED
        repeats = [(k, self.strands[k].polygon) for k in knotted]
        repeats += itertools.islice(self._repeats(knotted), most if count <= most else 0)
        if max(count, len(repeats)) > most:
            raise HopfloomError(f"there are too many strands to link; the limit is {most:,}, with periodic repeats")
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

    @property
    def helicity(self) -> float:
        """The sum of `linking`, plus each strand's writhe. Only the strands that have a `knot` count."""
        return float(self.linking.sum()) + sum(strand.writhe or 0.0 for strand in self.strands)

    @cached_property
    def groups(self) -> list[Group]:
        """The sets of strands that are linked together, each with its name as a link."""
        polygons = {k: self.strands[k].polygon for k in self._in_space()}
        if len(polygons) < 2:
            return []
        first = self.strands[0]
        return groups(polygons, self.linking, tuple(first.period) if first.grid.boundary == "periodic" else None)

    @cached_property
    def jones(self) -> Polynomial | None:
        """The Jones polynomial of the whole link. None if that is too tangled, empty, flat or across a periodic
        edge.
        """
        everyone = list(range(len(self.strands)))
        if not everyone or not all(strand.knot for strand in self.strands) or any(self._repeats(everyone)):
            return None
        return link_jones([strand.polygon for strand in self.strands])

    @property
    def summary(self) -> str:
        """The strands' knot types as text, such as "3_1, 2 × 0_1"."""
        return _tally(strand.label for strand in self.strands)

    @property
    def link_summary(self) -> str:
        """The linked groups as text, such as "2 × L2a1, L6a4"."""
        return _tally(group.label for group in self.groups)

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([self._heading(), *("  ".join(map(str.rjust, row, widths)) for row in rows)])

    def _repr_html_(self) -> str:
        rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in self._rows())
        return f"<p>{escape(self._heading())}</p><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _heading(self) -> str:
        count, linked = len(self.strands), ""
        if count > 1 and self.strands[0].grid.dimensions == 3:
            with contextlib.suppress(HopfloomError):  # there may be too many to link
                linked = f"; total linking {self.total_linking:,}"
                linked += f"; links: {self.link_summary}" if self.groups else ""
        noun = "point" if count and self.strands[0].charge else "closed strand"
        return f"{count:,} {noun}{'s' * (count != 1)}{f': {self.summary}' * (count > 0)}{linked}"

    def _rows(self) -> list[list[str]]:
        if not 1 < len(self.strands) <= MOST_SHOWN:
            return []
        links = self.linking if self.strands[0].grid.dimensions == 3 else self.linking[:, :0]
        rows = [[str(k), str(len(s.nodes)), s.label, *map(str, links[k])] for k, s in enumerate(self.strands)]
        return [["strand", "nodes", "knot", *map(str, range(links.shape[1]))], *rows]

    def _in_space(self) -> list[int]:
        return [k for k, strand in enumerate(self.strands) if strand.is_loop_in_space]

    def _repeats(self, chosen: list[int]) -> Iterator[tuple[int, Polygon]]:
        """The shifted copies of strands that a periodic box brings within reach of the strands themselves."""
        if not chosen or self.strands[0].grid.boundary != "periodic":
            return
        size, polygons = self.strands[0].period, [self.strands[k].polygon for k in chosen]
        lows, highs = np.array([p.min(axis=0) for p in polygons]), np.array([p.max(axis=0) for p in polygons])
        firsts, lasts = -((highs - lows.min(axis=0)) // size), (highs.max(axis=0) - lows) // size
        yield from (
            (k, (polygon + size * shift).astype(np.int32))
            for k, polygon, first, last in zip(chosen, polygons, firsts, lasts, strict=True)
            for shift in itertools.product(*map(range, first, last + 1))
            if any(shift)
        )


def _tally(labels: Iterable[str]) -> str:
    """The labels are sorted, with unknots last, so that the text does not depend on the order of the strands."""
    counts = Counter(sorted(labels, key=lambda label: (label == UNKNOT, label)))
    return ", ".join(f"{count} × {label}" if count > 1 else label for label, count in counts.items()) or "none"


class _HasStrands(Protocol):
    def find_strands(self) -> Topology: ...


def topology(field: World[Any]) -> Topology:
    """Find the strands at this tick.

    Args:
        field: A world that has strands, such as a `Field` or the superfluid.

    Returns:
        The strands, with their knots and linking numbers.
    """
    if not (isinstance(field, World) and field.has_strands):
        raise refusal("the world", "one with strands, such as a Field", field)
    return cast(_HasStrands, field).find_strands()
