"""The engine: what a kind of world must supply so that `World` can give it a history."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from hopfloom.base.errors import HopfloomError
from hopfloom.base.parameters import Checked
from hopfloom.core.edits import Edit
from hopfloom.core.grid import Grid, Nodes

State = Mapping[str, NDArray[Any]]


class LawFailed(HopfloomError):
    """An engine could not work out a tick, and its state is now undefined."""

    def __init__(self, tick: int, cause: str) -> None:
        super().__init__(f"the law failed on the way to tick {tick}: {cause}")
        self.tick = tick


class Register(NamedTuple):
    """The declaration of an array with a value, or a block of values, for each node.

    Args:
        dtype: Its NumPy type.
        before: Its axes before those of the grid.
        after: Its axes after those of the grid.
        vacuum: Its value in empty space.
        amount: Whether it counts matter, which a pulsing `Fill` scales.
        derived: Whether it is worked out from the others, and so read-only.
    """

    dtype: type[np.number]
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    vacuum: float = 0
    amount: bool = False
    derived: bool = False

    def any_by_node(self, truths: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """From an array of the shape that `read` gives, whether any of each node's values is true."""
        other_axes = tuple(axis for axis in range(truths.ndim) if axis != len(self.before))
        return np.any(truths, axis=other_axes) if other_axes else truths


class Snapshot(Protocol):
    """An engine's whole state. It never changes, so worlds may share it."""

    @property
    def nbytes(self) -> int: ...


class Engine(Protocol):
    """A state and the law that steps it. It keeps no history, and is told which tick it is at."""

    grid: Grid
    law: int  # the version of the law, which rises whenever the same state could lead to another result
    laws: tuple[int, ...]  # the versions that it can run, to which `law` may be set
    layout: Mapping[str, Register]
    reading_type: np.dtype[np.void]  # the record of totals that is kept for every tick
    keyframe_interval: int  # ticks between keyframes, until the memory budget thins them out

    @property
    def batch(self) -> int:
        """A number of ticks that is sure to take under 0.1 s, so that a run can be interrupted between batches."""

    @property
    def settings(self) -> Checked: ...

    def advance(self, tick: int, count: int) -> bytes:
        """Run the law `count` times from `tick`, and return a reading for each."""

    def reading(self) -> bytes: ...

    def read(self, register: str, nodes: Nodes | None) -> NDArray[Any]:
        """A copy of a register, of shape (*before, n, *after), at the given nodes or at all."""

    def check(self, register: str, values: NDArray[Any]) -> None:
        """Refuse values that fit the register's type but mean nothing to the law."""

    def write(self, edit: Edit) -> None: ...

    def state(self) -> State:
        """Everything that the law reads, except the settings and the tick, as numeric arrays that any machine
        can load.
        """

    def load(self, state: State, settings: Any, reading: bytes) -> None:
        """The inverse of `state`. The arrays come from a file, so refuse wrong names, shapes, types or values."""

    def snapshot(self) -> Snapshot: ...

    def restore(self, snapshot: Any) -> None: ...

    def sibling(self) -> Self:
        """A new engine that can restore this one's snapshots."""

    def clock(self, tick: int) -> int:
        """The part of the tick that the law reads, as a number for the digest."""
