"""Keyframes: snapshots along a run, from which any tick can be replayed. They stay within a memory budget."""

import bisect
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

import numpy as np

from hopfloom.base.parameters import Checked
from hopfloom.core.engine import Engine, Snapshot
from hopfloom.core.packing import PackedArray, digest_of

# The number of keyframes is capped too, at one for so many bytes of budget, so that a viewer left playing soon stops
# using more memory.
BYTES_EACH = 2.5e6
CAPS = (100, 512)  # the limits of that cap; it has an upper one because thinning looks at every keyframe
_tick_of = attrgetter("tick")


@dataclass(frozen=True)
class PackedState:
    """An engine's state as a file holds it. Unlike a snapshot, it can be loaded on any machine."""

    arrays: dict[str, PackedArray]
    digest: str
    settings: Checked
    reading: bytes

    @classmethod
    def of(cls, engine: Engine) -> Self:
        state = engine.state()
        arrays = {name: PackedArray.of(values) for name, values in state.items()}
        return cls(arrays, digest_of(state), engine.settings, engine.reading())

    @property
    def nbytes(self) -> int:
        return sum(len(array.frame) for array in self.arrays.values())

    def load_into(self, engine: Engine) -> None:
        engine.load({name: array.unpack() for name, array in self.arrays.items()}, self.settings, self.reading)


@dataclass
class Keyframe:
    """The law's result at `tick`, with the first `edits` of that tick's edits. Forks share it."""

    tick: int
    state: Snapshot | PackedState  # packed if it came from a file
    edits: int = 0  # usually none, except in the state that a run was saved in
    _packed: PackedState | None = None

    @property
    def place(self) -> tuple[int, int]:
        """Keyframes are ordered by this."""
        return self.tick, self.edits

    def restore(self, engine: Engine) -> None:
        if isinstance(self.state, PackedState):
            self.state.load_into(engine)
        else:
            engine.restore(self.state)

    @property
    def from_file(self) -> bool:
        return isinstance(self.state, PackedState)

    def packed(self, spare: Callable[[], Engine]) -> PackedState:
        """The state, compressed for a file. It is cached, so that saving again is quick. `spare` gives a scratch
        engine.
        """
        if isinstance(self.state, PackedState):
            return self.state
        if self._packed is None:
            self.restore(engine := spare())
            self._packed = PackedState.of(engine)
        return self._packed


class Keyframes:
    """A run's keyframes in order of tick. The one at tick 0 is always kept, outside the budget."""

    def __init__(self, frames: Sequence[Keyframe], budget: float) -> None:
        self.budget, self.nbytes = budget, 0
        self._frames = [frames[0]]
        for keyframe in frames[1:]:
            self.add(keyframe)

    def __iter__(self) -> Iterator[Keyframe]:
        return iter(self._frames)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._frames = self._frames.copy()
        return twin

    def latest(self, tick: int) -> Keyframe:
        """The last keyframe at or before `tick`."""
        return self._frames[bisect.bisect_right(self._frames, tick, key=_tick_of) - 1]

    def wants(self, tick: int) -> bool:
        return self.budget > 0 and self.latest(tick).tick != tick

    def add(self, keyframe: Keyframe) -> None:
        """Add a keyframe for the present tick, which is after 0. It replaces any other at that tick."""
        if keyframe.state.nbytes > self.budget:
            return
        place = bisect.bisect_left(self._frames, keyframe.tick, key=_tick_of)
        if self.latest(keyframe.tick).tick == keyframe.tick:
            self._drop(place)
        self._frames.insert(place, keyframe)
        self.nbytes += keyframe.state.nbytes
        while self.nbytes > self.budget or len(self._frames) > np.clip(self.budget / BYTES_EACH, *CAPS):
            self._drop(self._least_missed(keyframe.tick))

    def drop_after(self, tick: int, edits: int) -> list[Keyframe]:
        """Remove and return, in order, the keyframes that come after the first `edits` edits of this tick."""
        dropped = []
        while self._frames[-1].place > (tick, edits):
            dropped.append(self._drop(-1))
        return dropped[::-1]

    def _least_missed(self, present: int) -> int:
        # Gaps grow as the square root of the distance from the present, so short steps back are instant and far seeks
        # stay quick.
        ticks = np.array([*map(_tick_of, self._frames), 3 * self._frames[-1].tick])
        gap_left = ticks[2:] - ticks[:-2]
        return int(np.argmin(gap_left / np.sqrt(abs(ticks[1:-1] - present) + 1))) + 1

    def _drop(self, index: int) -> Keyframe:
        self.nbytes -= self._frames[index].state.nbytes
        return self._frames.pop(index)
