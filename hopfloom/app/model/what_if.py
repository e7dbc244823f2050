"""Shows the future that an edit displaced together with the new one, on one camera and one timeline."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hopfloom.app.model.studies import ChartedStudy, Report
from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Choice
from hopfloom.core.comparison import differing_nodes
from hopfloom.core.history import Change
from hopfloom.core.world import World
from hopfloom.render.comparing import LAYOUTS

TOLERANCE = 0.01  # the share of their range by which floating-point registers must differ, to be counted


class Spread(ChartedStudy):
    """The number of nodes that differ from the other future, at each tick."""

    def __init__(self, world: World[Any], other: World[Any], on_report: Callable[[], object]) -> None:
        super().__init__(world, on_report, self._count)
        self._other = other.fork()
        self._other.history.follow(other.history)  # so that it makes no keyframes
        self._departure = world.history.departure(other.history)
        ranges = (np.ptp(other[name]) for name, dtype in other.registers.items() if issubclass(dtype, np.floating))
        self._tolerance = float(f"{TOLERANCE * max(ranges, default=0):.0e}")

    def _advance(self) -> int:
        if self._unread >= self._departure:
            return super()._advance()
        self._numbers.extend([0] * (self._departure - self._unread))  # the shared past needs no replay
        return self._departure

    def _count(self, fork: World[Any]) -> int:
        self._other.seek(fork.tick)
        return int(np.count_nonzero(differing_nodes(fork, self._other, self._tolerance)))

    def _summary(self) -> Report:
        differing = np.flatnonzero(self._numbers)
        first = int(differing[0]) if len(differing) else None
        return super()._summary() | {"first": first, "tolerance": self._tolerance}


class WhatIf:
    """The displaced future is `other`. It is kept only while a `layout` is chosen."""

    def __init__(self, world: World[Any], on_report: Callable[[], object]) -> None:
        self._world, self._on_report = world, on_report
        self.show(None)

    @property
    def possible(self) -> bool:
        return bool(self._world.history.done)

    def show(self, layout: str | None) -> None:
        """Show the two futures in one of the `LAYOUTS`, or only the new one."""
        if layout is None:
            self.layout: str | None = None
            self.other: World[Any] | None = None
            self.spread: Spread | None = None
            self._change: Change | None = None
        else:
            layout = Choice(*LAYOUTS).check("layout", layout)
            self._find_other()
            self.layout = layout

    def follow_edits(self) -> None:
        """An edit or an undo can make another future the displaced one, or leave none."""
        if self.layout:
            with self._world.lock:
                self.show(self.layout if self.possible else None)

    def futures(self) -> tuple[World[Any], World[Any]]:
        """The new future and the old, both at the tick on show."""
        assert self.other
        try:
            self.other.seek(self._world.tick)
        except HopfloomError as error:
            self.show(None)
            raise HopfloomError(f"the old future cannot be shown: {error}") from error
        return self._world, self.other

    def panel(self, moving: bool) -> Report | None:
        return {"layout": self.layout, **self.spread.report(moving)} if self.spread else None

    def _find_other(self) -> None:
        changes = self._world.history.displacing_changes()
        if not changes or changes[0] is not self._change:
            self.other = self._world.displaced()
            self._change, self.spread = changes[0], Spread(self._world, self.other, self._on_report)
