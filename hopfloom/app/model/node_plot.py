"""The plot of one node through time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hopfloom.app.model.studies import ChartedStudy, Report
from hopfloom.base.errors import unknown
from hopfloom.core.grid import Nodes, point_in_words
from hopfloom.core.probing import value_at
from hopfloom.core.world import World


class NodePlot(ChartedStudy):
    """One register or derived array. Its channels are summed, and each part of a vector has a line."""

    def __init__(self, world: World[Any], on_report: Callable[[], object], node: Nodes, name: str) -> None:
        super().__init__(world, on_report, self._value)
        if name not in world.layout:
            raise unknown("register", name, world.layout)
        self.node, self.name, self._names = node, name, list(world.layout)
        self.point = world.grid.points(node)[0]

    def _value(self, fork: World[Any]) -> NDArray[Any]:
        channels = fork.layout[self.name].before if self.name in fork.layout else ()
        return np.sum(value_at(fork, self.name, self.node), axis=tuple(range(len(channels))))

    def panel(self, moving: bool) -> Report:
        return {"name": self.name, "names": self._names, "at": point_in_words(self.point), **self.report(moving)}
