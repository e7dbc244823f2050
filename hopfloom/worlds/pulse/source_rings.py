"""Rings that spread from sources on a torus, the cells where they meet, and the crystals where they meet again."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from hopfloom import _native
from hopfloom.base import machine
from hopfloom.base.parameters import MAX_DISTANCE, Checked, Real, Several, Whole
from hopfloom.core.world import MAX_TICK

Records = NDArray[np.void]

SOURCE = np.dtype([("x", "f8"), ("y", "f8"), ("born", "f8")])
MEETING = np.dtype([("x", "i4"), ("y", "i4"), ("depth", "i4")])
SIGHTING = np.dtype([("time", "f8"), ("beat", "f8"), ("cell", "i4"), ("depth", "i4"), ("beats", "i8")])
CRYSTAL_BEATS = 3
LEAST_RADIUS = 2  # smaller rings are drawn, and meet nothing
TIME, PLACE = Real(-MAX_TICK, MAX_TICK), Real(-MAX_DISTANCE, MAX_DISTANCE)


@dataclass(frozen=True)
class RingRules(Checked):
    size: Annotated[tuple[int, ...], Several(Whole(2, _native.MAX_RING_SIDE), 2), "Columns and rows."]
    period: Annotated[float, Real(0.001, MAX_TICK), "The time between two rings of a source."] = 2
    speed: Annotated[float, Real(0, 10_000), "How fast a ring widens."] = 1
    eps: Annotated[float, Real(0, 10_000), "How near a ring must pass to cover a cell."] = 0.35
    max_rings: Annotated[int, Whole(1, 1024), "The number of a source's newest rings that count."] = 10

    def radii(self, ages: NDArray[np.number]) -> NDArray[np.float64]:
        """Shape (sources, max_rings), from the inside out, with NaN where there is no ring."""
        pulses = np.floor(ages / self.period)[:, None] - np.arange(self.max_rings)
        radii = (ages[:, None] - pulses * self.period) * self.speed
        return np.where((pulses >= 0) & (radii <= max(self.size) / 2), radii, np.nan)

    def depths(self, sources: Records, t: float, threads: int) -> NDArray[np.int32]:
        return self._search.depths(sources, t, threads)

    def remember(self, seen: Records, depths: NDArray[np.int32], t: float) -> Records:
        """The meetings that are remembered after a step at time `t`."""
        return self._search.remember(seen, depths, t, t // self.period, (t - self.period) // self.period)

    def are_crystals(self, seen: Records, t: float) -> NDArray[np.bool_]:
        return (seen["beats"] >= CRYSTAL_BEATS) & (t - seen["time"] <= self.period)

    def crystals(self, seen: Records, t: float) -> Records:
        live = seen.compress(self.are_crystals(seen, t))
        return self.listed(live["cell"], live["depth"])

    def listed(self, cells: NDArray[np.integer], depths: NDArray[np.integer]) -> Records:
        records = np.empty(len(cells), MEETING)
        records["y"], records["x"] = np.divmod(cells.astype(np.int32), np.int32(self.size[0]))
        records["depth"] = depths
        return records

    @property
    def _search(self) -> _native.Rings:
        return _native.Rings(self.size[0], self.size[1], self.period, self.speed, self.eps, self.max_rings)


class RingField:
    """Sources that send out rings on a torus, and the cells where the rings meet.

    Meetings and crystals are records of `x`, `y` and `depth`, in order of y and then x.

    Args:
        size: Columns and rows.
        period: The time between two rings of a source.
        speed: How fast a ring widens.
        eps: How near a ring must pass to cover a cell.
        max_rings: The number of a source's newest rings that count.
        threads: By default one for each core.
    """

    def __init__(
        self,
        size: Sequence[int] = (256, 256),
        period: float = RingRules.period,
        speed: float = RingRules.speed,
        eps: float = RingRules.eps,
        max_rings: int = RingRules.max_rings,
        *,
        threads: int | None = None,
    ) -> None:
        self.rules = RingRules(size, period, speed, eps, max_rings)  # type: ignore[arg-type]
        self.crystals: Records = np.empty(0, MEETING)
        self._threads = machine.thread_count(threads)
        self._sources, self._seen = bytearray(), np.empty(0, SIGHTING)

    def __repr__(self) -> str:
        return f"<RingField {'×'.join(map(str, self.rules.size))} with {len(self.sources):,} sources>"

    @property
    def sources(self) -> Records:
        """Records of `x`, `y` and `born`."""
        return np.frombuffer(bytes(self._sources), SOURCE)

    def add_source(self, x: float, y: float, born: float = 0) -> None:
        self._sources += np.array([PLACE.check("x", x), PLACE.check("y", y), TIME.check("born", born)]).tobytes()

    def radii(self, born: float, t: float) -> list[float]:
        """The radii at time `t` of the rings that can meet, of a source born at `born`."""
        radii = self.rules.radii(np.array([TIME.check("t", t) - TIME.check("born", born)]))
        return radii[radii >= LEAST_RADIUS].tolist()

    def depths(self, t: float) -> NDArray[np.int32]:
        """Shape (rows, columns): the number of sources that cover each cell."""
        return self.rules.depths(self.sources, TIME.check("t", t), self._threads)

    def meetings(self, t: float) -> Records:
        """The cells of depth 2 or more. Nothing is remembered."""
        depths = self.depths(t).ravel()
        cells = np.flatnonzero(depths >= 2)
        return self.rules.listed(cells, depths[cells])

    def step(self, t: float) -> None:
        """Remember the meetings at `t`, and bring `crystals` up to date."""
        t = TIME.check("t", t)
        self._seen = self.rules.remember(self._seen, self.depths(t), t)
        self.crystals = self.rules.crystals(self._seen, t)
