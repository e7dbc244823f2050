"""The record of a run: its edits, its schedule and a reading for every tick."""

import bisect
import copy
import functools
import heapq
import itertools
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple, Self

import zstandard

from hopfloom.core.edits import Action, Edit

BLOCK = 1024  # readings that are compressed together
NEVER = 2**62
_tick_of = attrgetter("tick")
_opened = functools.lru_cache(maxsize=2)(zstandard.decompress)  # a replay reads one block again and again


class Event(NamedTuple):
    tick: int
    label: str
    by_hand: bool
    edit: Edit
    action: Action | None = None  # what was applied by hand, so that a scene can repeat it

    def __repr__(self) -> str:
        return f"Event(tick={self.tick}, label={self.label!r}, by_hand={self.by_hand})"


class Scheduled(NamedTuple):
    """An action, and the ticks at which it is due."""

    action: Action
    ticks: range

    def next_after(self, tick: int) -> int:
        index = max(0, (tick - self.ticks.start) // self.ticks.step + 1)
        return self.ticks[index] if index < len(self.ticks) else NEVER

    def through(self, tick: int) -> "Scheduled":
        """The same entry, without its ticks after `tick`."""
        if self.next_after(tick) == NEVER:
            return self
        return Scheduled(self.action, range(self.ticks.start, tick + 1, self.ticks.step))


class Future(NamedTuple):
    """A part of a timeline that an edit displaced: the readings from `tick` on, and the last events and scheduled
    actions.
    """

    tick: int
    last_tick: int
    events_kept: int
    scheduled_kept: int
    readings: bytes  # compressed
    events: list[Event]
    scheduled: list[Scheduled]


class Timeline:
    """The readings are rows of `reading_size` bytes, one for each tick, and are compressed in blocks."""

    def __init__(self, reading_size: int) -> None:
        self.events: list[Event] = []  # in the order in which they happen
        self.schedule: list[Scheduled] = []
        self._due_heap: list[tuple[int, int]] | None = None  # a heap of (next tick, place in the schedule)
        self._reading_size = reading_size
        self._blocks: list[bytes] = []
        self._tail = bytearray()

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.events, twin._blocks, twin._tail = self.events.copy(), self._blocks.copy(), self._tail.copy()
        twin.schedule, twin._due_heap = self.schedule.copy(), None
        return twin

    @property
    def last_tick(self) -> int:
        return len(self._blocks) * BLOCK + len(self._tail) // self._reading_size - 1

    def count_through(self, tick: int) -> int:
        """The number of events up to and at `tick`."""
        return bisect.bisect_right(self.events, tick, key=_tick_of)

    def events_at(self, tick: int) -> list[Event]:
        return self.events[self.count_through(tick - 1) : self.count_through(tick)]

    def hand_edits_at(self, tick: int) -> list[Event]:
        """The edits made by hand at a tick. They come after that tick's scheduled actions."""
        first = bisect.bisect_left(self.events, (tick, True), key=attrgetter("tick", "by_hand"))
        return self.events[first : self.count_through(tick)]

    def departure(self, other: "Timeline") -> int:
        """The first tick whose edits differ in the two records, or which one of them has not reached."""
        end = min(self.last_tick, other.last_tick) + 1
        for ours, theirs in itertools.zip_longest(self.events, other.events):
            if not (ours and theirs and ours.tick == theirs.tick and ours.edit is theirs.edit):
                return min(end, *(event.tick for event in (ours, theirs) if event))
        return end

    def next_stop(self, tick: int) -> int:
        """The next tick at which something other than the law may happen."""
        if tick >= self.last_tick:
            if self._due_heap is None:
                self._due_heap = sorted((entry.next_after(tick), place) for place, entry in enumerate(self.schedule))
            return self._due_heap[0][0] if self._due_heap else NEVER
        index = self.count_through(tick)
        return self.events[index].tick if index < len(self.events) else self.last_tick

    def take_due(self, tick: int) -> Iterator[Action]:
        """The actions scheduled for a tick that has just been reached for the first time, in order."""
        while self._due_heap and self._due_heap[0][0] == tick:
            place = self._due_heap[0][1]
            heapq.heapreplace(self._due_heap, (self.schedule[place].next_after(tick), place))
            yield self.schedule[place].action

    def add_scheduled(self, scheduled: Scheduled) -> None:
        """Add an action to the schedule. It will first be due after the last tick."""
        if self._due_heap is not None:
            heapq.heappush(self._due_heap, (scheduled.next_after(self.last_tick), len(self.schedule)))
        self.schedule.append(scheduled)

    def readings(self) -> bytes:
        return b"".join([*map(zstandard.decompress, self._blocks), self._tail])

    def reading_at(self, tick: int) -> bytes | bytearray:
        block, row = divmod(tick, BLOCK)
        rows = _opened(self._blocks[block]) if block < len(self._blocks) else self._tail
        return rows[row * self._reading_size : (row + 1) * self._reading_size]

    def blocks(self) -> list[bytes]:
        """All the readings, as Zstandard frames."""
        return [*self._blocks, zstandard.compress(self._tail)]

    def extend(self, readings: bytes) -> None:
        self._tail += readings
        size = BLOCK * self._reading_size
        while len(self._tail) > size:
            self._blocks.append(zstandard.compress(self._tail[:size]))
            del self._tail[:size]

    def take_readings(self, tick: int) -> bytes:
        """Remove and return the readings from `tick` on."""
        block, row = divmod(tick, BLOCK)
        self._tail[:0] = b"".join(map(zstandard.decompress, self._blocks[block:]))
        taken = bytes(self._tail[row * self._reading_size :])
        del self._blocks[block:], self._tail[row * self._reading_size :]
        return taken

    def set_aside(self, tick: int, events_kept: int, scheduled_kept: int | None = None) -> Future:
        """Remove and return the readings from `tick` on, and the events and scheduled actions beyond those kept."""
        kept = len(self.schedule) if scheduled_kept is None else scheduled_kept
        last_tick, readings = self.last_tick, zstandard.compress(self.take_readings(tick))
        future = Future(tick, last_tick, events_kept, kept, readings, self.events[events_kept:], self.schedule[kept:])
        del self.events[events_kept:], self.schedule[kept:]
        self._due_heap = None
        return future

    def branch(self, tick: int, events_kept: int, scheduled_kept: int | None, reading: bytes) -> Future:
        """Make `tick` the last, and return the future that this displaces."""
        # The heap of due actions is kept where it still holds, or each edit would sort the whole schedule.
        due_heap = self._due_heap if tick == self.last_tick and scheduled_kept is None else None
        displaced = self.set_aside(tick, events_kept, scheduled_kept)
        self.extend(reading)
        self._due_heap = due_heap
        return displaced

    def swap(self, future: Future) -> Future:
        """Put `future` back, and return the one that it displaces."""
        displaced = self.set_aside(future.tick, future.events_kept, future.scheduled_kept)
        self.extend(zstandard.decompress(future.readings))
        self.events += future.events
        self.schedule += future.scheduled
        return displaced
