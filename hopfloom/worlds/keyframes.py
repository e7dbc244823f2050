"""Snapshots along a run, within a memory budget."""

import bisect
import copy
from typing import Self

import numpy as np

from hopfloom.worlds.engine import Snapshot

INTERVAL = 128  # ticks between snapshots, before any thinning
MOST = 512  # however small they are, since thinning looks at them all


class Keyframes:
    """Each holds the law's result at its tick, before that tick's edits. The one at tick 0 is always kept."""

    def __init__(self, start: Snapshot, budget: float) -> None:
        self._budget = budget
        self._ticks, self._snapshots = [0], [start]
        self.nbytes = 0

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._ticks, twin._snapshots = self._ticks.copy(), self._snapshots.copy()
        return twin

    def latest(self, tick: int) -> tuple[int, Snapshot]:
        """The last one at or before `tick`."""
        index = bisect.bisect_right(self._ticks, tick) - 1
        return self._ticks[index], self._snapshots[index]

    def wants(self, tick: int) -> bool:
        return self._budget > 0 and self.latest(tick)[0] != tick

    def add(self, tick: int, snapshot: Snapshot) -> None:
        """`tick` is taken to be the present."""
        if snapshot.nbytes > self._budget:
            return
        index = bisect.bisect_right(self._ticks, tick)
        self._ticks.insert(index, tick)
        self._snapshots.insert(index, snapshot)
        self.nbytes += snapshot.nbytes
        while self.nbytes > self._budget or len(self._ticks) > MOST:
            self._drop(self._least_missed(tick))

    def drop_after(self, tick: int) -> None:
        while self._ticks[-1] > tick:
            self._drop(-1)

    def _least_missed(self, present: int) -> int:
        # Gaps grow as the root of the distance: short steps back are instant, and far seeks stay quick.
        ticks = np.array([*self._ticks, 2 * self._ticks[-1] + INTERVAL])
        gap_left = ticks[2:] - ticks[:-2]
        return int(np.argmin(gap_left / np.sqrt(abs(ticks[1:-1] - present) + 1))) + 1

    def _drop(self, index: int) -> None:
        del self._ticks[index]
        self.nbytes -= self._snapshots.pop(index).nbytes
