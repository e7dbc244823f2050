"""All that a kind of world supplies, for `World` to give it a history."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.parameters import Checked
from hopfloom.worlds.edits import Edit
from hopfloom.worlds.grid import Grid, Nodes

State = Mapping[str, NDArray[Any]]


class Register(NamedTuple):
    """An array with a value, or a block of values, for each node. Its shape is `before`, the grid's, then `after`."""

    dtype: type[np.number]
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    derived: bool = False  # worked out from the others, and so read-only


class Snapshot(Protocol):
    """An engine's whole state. It never changes, so worlds may share it."""

    @property
    def nbytes(self) -> int: ...


class Engine(Protocol):
    """A state and its law. It knows nothing of the past, and is told the tick."""

    grid: Grid
    law: int  # rises whenever the same state could lead to another result
    laws: tuple[int, ...]  # the versions that it can run, to which `law` may be set
    layout: Mapping[str, Register]
    reading_type: np.dtype[np.void]  # what is recorded for every tick
    keyframe_interval: int  # ticks between snapshots, before any thinning

    @property
    def batch(self) -> int:
        """Ticks that surely take under 0.1 s."""

    @property
    def settings(self) -> Checked: ...

    def advance(self, tick: int, count: int) -> bytes:
        """Run the law `count` times from `tick`, and return a reading for each."""

    def reading(self) -> bytes: ...

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        """Shape (*before, n, *after), for the given nodes or for all."""

    def check(self, register: str, values: NDArray[Any]) -> None:
        """Refuse values that fit the register's type but mean nothing to the law."""

    def write(self, edit: Edit) -> None: ...

    def state(self) -> State:
        """All that the law reads but the settings and the tick, as plain numeric arrays that suit any machine."""

    def load(self, state: State, settings: Any, reading: bytes) -> None:
        """The inverse of `state`. It comes from a file, so refuse one of the wrong names, shapes, types or values."""

    def snapshot(self) -> Snapshot: ...

    def restore(self, snapshot: Any) -> None: ...

    def sibling(self) -> Self:
        """A new engine that can restore this one's snapshots."""

    def clock(self, tick: int) -> int:
        """The part of the tick that the law reads."""
