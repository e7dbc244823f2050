"""All that a kind of world supplies, for `World` to give it a history."""

from collections.abc import Mapping
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.parameters import Checked
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.grid import Grid, Nodes


class Snapshot(Protocol):
    """An engine's whole state. It never changes, so worlds may share it."""

    @property
    def nbytes(self) -> int: ...


class Engine(Protocol):
    """A state and its law. It knows nothing of the past, and is told the tick."""

    grid: Grid
    registers: Mapping[str, type[np.integer]]
    reading_type: np.dtype[np.void]  # what is recorded for every tick
    batch: int  # ticks that surely take under 0.1 s

    @property
    def settings(self) -> Checked: ...

    def advance(self, tick: int, count: int) -> bytes:
        """Run the law `count` times from `tick`, and return a reading for each."""

    def reading(self) -> bytes: ...

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]: ...

    def check(self, register: str, values: NDArray[Any]) -> None:
        """Refuse values that fit the register's type but mean nothing to the law."""

    def write(self, edit: Edit) -> None: ...

    def snapshot(self) -> Snapshot: ...

    def restore(self, snapshot: Any) -> None: ...

    def sibling(self) -> Self:
        """A new engine that can restore this one's snapshots."""

    def clock(self, tick: int) -> int:
        """The part of the tick that the law reads."""
