"""Curves that are drawn as they are, without weaving them into a lattice."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base.errors import HopfloomError, refusal
from hopfloom.core.engine import Register
from hopfloom.core.grid import Grid, Points
from hopfloom.core.world import Notes, World
from hopfloom.knots.cores import core_of
from hopfloom.knots.curves import name_chain, rings_of
from hopfloom.knots.geometry import bounds, edge_lengths, extent, polygons, refusing_tangles, require_within_limits
from hopfloom.knots.naming import Knot, Link, name_knot, name_link
from hopfloom.knots.readers import Chain
from hopfloom.knots.selecting import CurveSpec, blaming_file, is_file, one_frame

READING = ("frame", "chain", "box", "closed")  # the options that say how to read the curves, as in `hl.curves`
FOR_NODES = ("level", "normal", "clim", "picked")  # the view options that mean nothing for curves
DETAIL = 10_000  # curves of more points are thinned to about so many steps, where they have room


class _Box:
    """An engine with no registers and no law. Its grid is only the cube round some curves."""

    layout: ClassVar[Mapping[str, Register]] = {}
    reading_type, nbytes = np.dtype([("nothing", np.uint8)]), 0

    def __init__(self, low: Points, high: Points) -> None:
        self.grid = Grid("fcc12", (2, 2, 2), "open")
        self.grid.center, self.grid.extent = (low + high) / 2, np.full(3, (high - low).max())

    def reading(self) -> bytes:
        return bytes(1)

    def snapshot(self) -> "_Box":
        return self


class Curves(World[Any]):
    """A world that holds curves, and stays at tick 0. It is only drawn and exported, and users never see it.

    A curve is closed exactly where `hl.identify` takes it to be.

    Attributes:
        chains: The curves, in their own units and without repeated points. An open chain stays open.
        core: For a single open chain that is knotted, the indices of the first and the last point of its core.
    """

    style, kind = "hopfloom.render.curve_style:STYLE", "set of curves"
    arguments, ledger = property(lambda _: {}), property(lambda _: None)

    def __init__(self, spec: CurveSpec, **reading: Any) -> None:
        chains = one_frame(spec, *(reading.get(key) for key in READING))
        self.core: tuple[int, int] | None = None
        self._open_knot: Knot | None = None
        with blaming_file(spec):
            require_within_limits(len(chains), sum(len(chain.points) for chain in chains))
            low, high = bounds([chain.points for chain in chains])
            if not (high > low).any():
                raise refusal("the curves", "at least two different points", spec)
            in_doubt_is_ring = len(chains) > 1 and all(chain.closed is not False for chain in chains)
            self.chains = [_without_repeats(chain, bool(chain.closed or in_doubt_is_ring)) for chain in chains]
            if all(self.closed):
                self._polygons = polygons(rings_of(chains))  # refuses curves that touch, since neither is over
            elif len(chains) == 1:
                outline = Chain("", self.lines[0][kept := self.outlines[0]], chains[0].closed)
                self._open_knot = name_chain(outline)
                if core := core_of(outline, self._open_knot):
                    self.core = int(kept[core[0]]), int(kept[core[1]])
        super().__init__(_Box(low, high), history_mb=0)
        self.notes = Notes(
            Path(str(spec)).stem if is_file(spec) else spec if isinstance(spec, str) else "Curves", ticks=0
        )

    @property
    def lines(self) -> list[Points]:
        return [chain.points for chain in self.chains]

    @property
    def closed(self) -> list[bool]:
        return [bool(chain.closed) for chain in self.chains]

    @functools.cached_property
    def outlines(self) -> list[NDArray[np.intp]]:
        """The indices of each chain's points that are worth drawing. Leaving out the rest changes no crossing."""
        if sum(map(len, self.lines)) <= DETAIL:
            return [np.arange(len(line)) for line in self.lines]
        low, side = bounds(self.lines)[0], extent(self.lines)
        lines = [(line - low) / side for line in self.lines]
        arcs = [np.append(0, edge_lengths(line)[:-1].cumsum()) for line in lines]
        with refusing_tangles():
            step = _native.clearance(lines, 4 * sum(arc[-1] for arc in arcs) / DETAIL, not any(self.closed)) / 4
        # An edge that passes a multiple of `step` keeps its ends, so no longer stretch is left out.
        passes = [np.diff(arc // max(step, 1e-12), prepend=-1, append=-1) != 0 for arc in arcs]
        return [np.flatnonzero(each[:-1] | each[1:]) for each in passes]

    @functools.cached_property
    def knot(self) -> Knot | Link | None:
        """The knot or link type of the curves. Several chains of which one is open have none."""
        if not all(self.closed):
            return self._open_knot
        return name_knot(self._polygons[0]) if len(self.chains) == 1 else name_link(self._polygons)


def subject_of(source: World[Any] | CurveSpec, options: Mapping[str, Any]) -> tuple[World[Any], dict[str, Any]]:
    """The thing to draw, from a world or from anything that `hl.curves` takes, and the options left for its view."""
    if isinstance(source, World):
        return source, dict(options)
    reading = {key: value for key, value in options.items() if key in READING}
    view = {key: value for key, value in options.items() if key not in READING}
    if unsuited := [key for key in FOR_NODES if view.get(key) is not None]:
        raise HopfloomError(f"curves that are not woven have no nodes, so they take no {unsuited[0]}")
    return Curves(source, **reading), {"color": "along", **view} if view.get("cmap") else view


def _without_repeats(chain: Chain, closed: bool) -> Chain:
    """Its points are numbered as in the file, or else by their indices in the chain as it was given."""
    differs = edge_lengths(chain.points) > 1e-9 * np.ptp(chain.points, axis=0).max()
    differs[-1] |= not closed or not differs.any()
    numbers = np.arange(len(differs)) if chain.numbers is None else chain.numbers
    return Chain(chain.name, chain.points[differs], closed, numbers[differs])
