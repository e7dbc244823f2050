"""Moves an engine through time, and branches its timeline. docs/history.md states the contract."""

from __future__ import annotations

import copy
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hopfloom.base.errors import HopfloomError
from hopfloom.base.interrupts import HeldInterrupt
from hopfloom.core.edits import Action, Edit
from hopfloom.core.engine import Engine, LawFailed
from hopfloom.core.keyframes import Keyframe, Keyframes, PackedState
from hopfloom.core.packing import MALFORMED, digest_of
from hopfloom.core.timeline import Event, Future, Scheduled, Timeline


class Displaced(NamedTuple):
    future: Future
    keyframes: list[Keyframe]  # only those from a file, since a replay may not reproduce them exactly


Resolver = Callable[[Action], Edit]
Change = list[Displaced]  # one step of undo: the futures that it displaced, in order

REWIND_STRIDE = 8  # a short rewind leaves a keyframe within this many ticks, so that the next step back is quick
UNDO_STRIDE = 4  # an undo replays fewer than 2⁴ edits of its tick, once it has left checkpoints among them


class History:
    """An engine with its timeline, its keyframes and its stacks of undo. `budget` is the keyframes' bytes."""

    def __init__(self, engine: Engine, budget: float) -> None:
        self.engine = engine
        self.tick, self.revision = 0, object()
        self.timeline = Timeline(engine.reading_type.itemsize)
        self.timeline.extend(engine.reading())
        self.keyframes = Keyframes([Keyframe(0, engine.snapshot())], budget)
        self.done: list[Change] = []
        self.undone: list[Change] = []
        self._group: Change | None = None
        self._undo_tick, self._checkpoints = -1, list[Keyframe]()  # states among the edits of the tick last undone
        # The keyframes after which a replay is known to differ, so that each gets one warning.
        self._reported: frozenset[int] = frozenset()

    def adopt(self, timeline: Timeline, keyframes: list[Keyframe], present: Keyframe) -> None:
        """Make a saved run the past of a new world. Its engine already holds the `present`."""
        self.timeline, self.tick, self.revision = timeline, present.tick, object()
        self.keyframes = Keyframes(keyframes, self.keyframes.budget)
        if not self._matches_record():  # it was saved from a replay that had already diverged
            self._warn_of_divergence()
        elif self.keyframes.wants(present.tick):
            self.keyframes.add(present)

    def fork(self) -> History:
        self._refuse_in_group("fork")
        twin = copy.copy(self)
        twin.engine = self.engine.sibling()
        twin.engine.restore(self.engine.snapshot())
        twin.timeline, twin.keyframes = self.timeline.copy(), self.keyframes.copy()
        twin.done, twin.undone = self.done.copy(), self.undone.copy()
        return twin

    def departure(self, other: History) -> int:
        """A tick before which the two runs are sure to be the same. It is 0 unless they are forks of one world."""
        return self.timeline.departure(other.timeline) if self.keyframes.latest(0) is other.keyframes.latest(0) else 0

    def follow(self, leader: History) -> int:
        """Take on the record of the history that this was forked from, and return the first tick that is new to it.

        If the present tick is no longer part of the run, this goes back to one that is. It makes no more keyframes.
        """
        departure = self.departure(leader)
        self.timeline, self.keyframes = leader.timeline.copy(), leader.keyframes.copy()
        self.keyframes.budget, self._checkpoints = 0, []
        if self.tick >= departure:
            self._restore(departure)
        return departure

    def displacing_changes(self) -> list[Change]:
        """The steps of undo from the latest that followed a rewind; if none did, just the latest."""
        for start in reversed(range(len(self.done))):
            if any(future.last_tick > future.tick for future, _ in self.done[start]):
                return self.done[start:]
        return self.done[-1:]

    def seek(self, target: int, resolve: Resolver) -> None:
        with HeldInterrupt() as interrupt:
            rewound, keyframe = self.tick - target, self.keyframes.latest(target)
            if isinstance(keyframe.state, PackedState) and 0 < keyframe.tick - self.tick <= self.engine.batch:
                self._compare(keyframe, keyframe.state.digest)
                self._restore(target)
            elif rewound > 0 or keyframe.tick > self.tick:
                self._restore(target)
            extra_keyframe = target - target % REWIND_STRIDE if 0 < rewound <= self.engine.keyframe_interval else 0
            while self.tick < target:
                interrupt.deliver()
                replaying = self.tick < self.timeline.last_tick
                self._advance(extra_keyframe if self.tick < extra_keyframe else target, extra_keyframe)
                if not replaying:
                    self._apply_scheduled(resolve)
                elif not self._matches_record():
                    self._warn_of_divergence()

    def edit(self, edit: Edit, label: str, action: Action | None = None) -> None:
        with self.group(), HeldInterrupt():
            self._branch(self.timeline.count_through(self.tick))
            self._record(Event(self.tick, label, True, edit, action))

    def schedule(self, scheduled: Scheduled, resolve: Resolver) -> None:
        with self.group(), HeldInterrupt():
            due_now = self.tick in scheduled.ticks
            # A tick's scheduled actions come before its hand edits, so those are taken off and applied again.
            lifted = self.timeline.hand_edits_at(self.tick) if due_now else []
            self._branch(self.timeline.count_through(self.tick) - len(lifted))
            self.timeline.add_scheduled(scheduled)
            if lifted:
                self._reload(self.tick)
            if due_now:
                self._record(Event(self.tick, scheduled.action.verb(), False, resolve(scheduled.action)), *lifted)

    def unschedule(self, unwanted: Callable[[Action], bool]) -> None:
        """Drop the ticks after this one from the schedule of each `unwanted` action."""
        kept = [entry.through(self.tick) if unwanted(entry.action) else entry for entry in self.timeline.schedule]
        with self.group(), HeldInterrupt():
            self._branch(self.timeline.count_through(self.tick), scheduled_kept=0)
            for entry in kept:
                if entry.ticks:
                    self.timeline.add_scheduled(entry)

    @contextmanager
    def group(self) -> Iterator[None]:
        """All the edits inside are one change, and an exception takes them back."""
        outer, tick = self._group, self.tick
        change = self._group = [] if outer is None else outer
        before = len(change)
        try:
            yield
        except BaseException:
            if change[before:]:
                with HeldInterrupt():
                    self._swap(change[before:])
                    del change[before:]
                    self._reload(tick)
            raise
        finally:
            self._group = outer
        if outer is None and change:
            self.done.append(change)
            self.undone.clear()

    def undo(self) -> None:
        self._move_change(self.done, self.undone, "undo")

    def redo(self) -> None:
        self._move_change(self.undone, self.done, "redo")

    def _move_change(self, source: list[Change], destination: list[Change], verb: str) -> None:
        self._refuse_in_group(verb)
        if not source:
            raise HopfloomError(f"there is nothing to {verb}")
        with HeldInterrupt() as interrupt:
            destination.append(self._swap(source.pop()))
            self._undo_tick = destination[-1][-1].future.tick
            self._reload(self._undo_tick, interrupt.deliver)
            if not self._matches_record():
                self._warn_of_divergence()

    def _refuse_in_group(self, verb: str) -> None:
        if self._group is not None:
            raise HopfloomError(f"cannot {verb} inside `with world.edit()`; end that block first")

    def _swap(self, change: Change) -> Change:
        displaced = []
        for future, keyframes in reversed(change):
            displaced.append(self._with_keyframes(self.timeline.swap(future)))
            for keyframe in keyframes:
                self.keyframes.add(keyframe)
        return displaced

    def _branch(self, events_kept: int, scheduled_kept: int | None = None) -> None:
        assert self._group is not None
        future = self.timeline.branch(self.tick, events_kept, scheduled_kept, self.engine.reading())
        self._group.append(self._with_keyframes(future))

    def _with_keyframes(self, future: Future) -> Displaced:
        """Remove the keyframes of a future that has just been displaced, and keep with it those that came from
        a file.
        """
        edits_kept = future.events_kept - self.timeline.count_through(future.tick - 1)
        self._checkpoints = [kept for kept in self._checkpoints if kept.place <= (future.tick, edits_kept)]
        dropped = self.keyframes.drop_after(future.tick, edits_kept)
        return Displaced(future, [keyframe for keyframe in dropped if keyframe.from_file])

    def _record(self, *events: Event) -> None:
        """Apply new edits at the last tick, and add them to the timeline."""
        self.revision = object()
        for event in events:
            self.timeline.events.append(event)
            self.engine.write(event.edit)
        self.timeline.take_readings(self.tick)
        self.timeline.extend(self.engine.reading())

    def _restore(self, tick: int) -> None:
        checkpoints = (checkpoint for checkpoint in self._checkpoints if checkpoint.tick == tick)
        keyframe = max([self.keyframes.latest(tick), *checkpoints], key=lambda keyframe: keyframe.place)
        keyframe.restore(self.engine)
        self.tick = keyframe.tick
        self._replay_edits(slice(keyframe.edits, None))

    def _reload(self, tick: int, on_the_way: Callable[[], None] = lambda: None) -> None:
        """Go to a recorded tick from a keyframe, without trusting the engine's present state."""
        self._restore(tick)
        while self.tick < tick:
            on_the_way()
            self._advance(tick)

    def _advance(self, target: int, extra_keyframe: int = 0) -> None:
        """Run the law towards `target`, up to the next edit, keyframe or end of a batch."""
        interval = self.engine.keyframe_interval
        next_keyframe = (self.tick // interval + 1) * interval
        stop = min(target, next_keyframe, self.tick + self.engine.batch, self.timeline.next_stop(self.tick))
        readings = self._run_law(stop - self.tick)
        self.tick = stop
        if stop > self.timeline.last_tick:
            self.timeline.extend(readings)
        wanted = stop in (next_keyframe, extra_keyframe) and self.keyframes.wants(stop)
        keyframe = Keyframe(stop, self.engine.snapshot()) if wanted else None
        self._replay_edits()
        if keyframe and self._matches_record():
            self.keyframes.add(keyframe)

    def _run_law(self, count: int) -> bytes:
        """If the law fails, the world is left at the last tick that it could work out."""
        try:
            return self.engine.advance(self.tick, count)
        except LawFailed as failure:
            self._reload(self.tick)
            if self.tick < failure.tick - 1:
                self._advance(failure.tick - 1)
            raise

    def _replay_edits(self, which: slice = slice(None)) -> None:
        self.revision = object()
        first = self.timeline.count_through(self.tick - 1)
        count = self.timeline.count_through(self.tick) - first
        for index in range(count)[which]:
            event = self.timeline.events[first + index]
            try:
                self.engine.write(event.edit)
            # Only an edit from a file can be malformed, since any other has been applied once already.
            except MALFORMED as error:
                raise HopfloomError(f"the saved {event.label} at tick {self.tick} is damaged: {error}") from error
            if self.tick == self._undo_tick and (index + 1) % 2**UNDO_STRIDE == 0:
                self._keep_checkpoint(index + 1, count)

    def _keep_checkpoint(self, written: int, count: int) -> None:
        """Keep the state after `written` of this tick's `count` edits, if it is `count` with its low bits cleared.

        Undoing n edits one by one then takes n log n writes, and keeps log n states.
        """
        wanted = {(self.tick, count >> bits << bits) for bits in range(UNDO_STRIDE, count.bit_length())}
        if (self.tick, written) in wanted:
            kept = [
                *(c for c in self._checkpoints if c.place in wanted),
                Keyframe(self.tick, self.engine.snapshot(), written),
            ]
            if sum(checkpoint.state.nbytes for checkpoint in kept) <= self.keyframes.budget:
                self._checkpoints = kept

    def _matches_record(self) -> bool:
        return self.engine.reading() == self.timeline.reading_at(self.tick)

    def _compare(self, keyframe: Keyframe, digest: str) -> None:
        """Replay up to a keyframe from a file, and warn if this machine's law does not arrive at the same state."""
        while self.tick < keyframe.tick - 1:
            self._advance(keyframe.tick - 1)
        self._run_law(1)
        self.tick = keyframe.tick
        self._replay_edits(slice(keyframe.edits))
        if digest_of(self.engine.state()) != digest:
            self._warn_of_divergence()

    def _warn_of_divergence(self) -> None:
        stored = [keyframe.tick for keyframe in self.keyframes if keyframe.from_file and keyframe.tick < self.tick]
        if (since := max(stored, default=0)) not in self._reported:
            self._reported |= {since}
            logging.getLogger("hopfloom").warning(
                "the replay from tick %d differs from the original run by tick %d, as it can on another machine or "
                "under a later law; the stored keyframes are the original, and the ticks between them are not",
                *(since, self.tick),
            )

    def _apply_scheduled(self, resolve: Resolver) -> None:
        tick = self.tick
        for action in self.timeline.take_due(tick):
            try:
                self._record(Event(tick, action.verb(), False, resolve(action)))
            except BaseException as error:
                self.timeline.set_aside(tick, self.timeline.count_through(tick - 1))
                self.keyframes.drop_after(tick, -1)
                self._reload(tick - 1)
                if isinstance(error, HopfloomError):
                    raise HopfloomError(f"the {action.verb()} scheduled for tick {tick} failed: {error}") from error
                raise
